    integer, intent(in) :: offsets(:)
    include 'network_arguments.inc'
    integer, allocatable :: tails(:)

    call list_tails(offsets, size(heads), tails, error)
    call make_network(network, handle_of(context), size(offsets) - 1, tails, heads, on_host(ELEMENT, weights), &
      no_through, error)
    call finish(error, stat, errmsg)
