    intent(in) :: a, b
    intent(inout) :: out
    contiguous :: a, b, out
    target :: a, b, out
    include 'host_arguments.inc'

    call require(same_shape(shape(a, c_size_t), shape(b, c_size_t)), 'a and b must have one shape', error)
    call require(same_shape(shape(a, c_size_t), shape(out, c_size_t)), 'a and out must have one shape', error)
    if (error%status == FK_OK) call add_at(ELEMENT, handle_of(context), size(out, kind=c_size_t), &
      start_of(a), start_of(b), start_of(out), error)
    call finish(error, stat, errmsg, ran_on)
