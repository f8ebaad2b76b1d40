    integer, intent(in) :: n, tails(:)
    include 'network_arguments.inc'

    call make_network(network, handle_of(context), n, tails, heads, on_host(ELEMENT, weights), no_through, error)
    call finish(error, stat, errmsg)
