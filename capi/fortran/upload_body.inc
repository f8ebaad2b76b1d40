    intent(in) :: array
    contiguous :: array
    target :: array
    type(fk_device_array), intent(inout) :: on_device
    type(fk_context), intent(in), optional :: context
    include 'outcome_arguments.inc'

    call make_like(on_device, handle_of(context), ELEMENT, shape(array, c_size_t), error)
    call copy(HOST_TO_DEVICE, on_device, start_of(array), error)
    call finish(error, stat, errmsg)
