    intent(in) :: weights
    contiguous :: weights
    target :: weights
    type(fk_network), intent(in) :: network
    type(fk_network), intent(out) :: changed
    include 'outcome_arguments.inc'

    call change_weights(network, on_host(ELEMENT, weights), changed, error)
    call finish(error, stat, errmsg)
