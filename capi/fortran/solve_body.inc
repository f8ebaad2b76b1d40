    intent(inout) :: d
    contiguous :: d
    target :: d
    integer(c_int32_t), intent(inout), optional :: successors(..)
    integer, intent(out), optional :: statuses(:)
    procedure(fk_progress), optional :: progress
    include 'host_arguments.inc'

    call solve_at(handle_of(context), on_host(ELEMENT, d), shape(d, c_size_t), successors, statuses, progress, error)
    call finish(error, stat, errmsg, ran_on, handled=present(statuses) .and. batch_ran(error))
