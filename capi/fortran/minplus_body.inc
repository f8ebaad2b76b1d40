    intent(in) :: a, b
    intent(inout) :: c
    contiguous :: a, b, c
    target :: a, b, c
    include 'host_arguments.inc'

    call minplus_at(handle_of(context), on_host(ELEMENT, a), on_host(ELEMENT, b), on_host(ELEMENT, c), error)
    call finish(error, stat, errmsg, ran_on)
