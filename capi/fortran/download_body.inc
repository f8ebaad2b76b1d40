    intent(inout) :: array
    contiguous :: array
    target :: array
    type(fk_device_array), intent(in) :: on_device
    include 'outcome_arguments.inc'

    call require_uploaded(on_device, error)
    call require(is_like(on_device, ELEMENT, shape(array, c_size_t)), &
      'the array must have the type and shape of the device array', error)
    call copy(DEVICE_TO_HOST, on_device, start_of(array), error)
    call finish(error, stat, errmsg)
