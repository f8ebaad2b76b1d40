    intent(inout) :: d
    contiguous :: d
    target :: d
    integer(c_int32_t), intent(inout), contiguous, optional, target :: successors(..)
    integer, intent(out), optional :: statuses(:)
    include 'host_arguments.inc'

    call solve_at(ELEMENT, handle_of(context), .false., shape(d, c_size_t), start_of(d), successors, statuses, error)
    call finish(error, stat, errmsg, ran_on)
