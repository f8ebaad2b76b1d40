    intent(inout) :: d
    contiguous :: d
    target :: d
    integer, intent(in) :: sources(:), targets(:)
    real(c_double), intent(in), optional :: limit, along(..)
    real(c_double), intent(inout), optional :: sums(..)
    include 'query_arguments.inc'

    call ask(asked, network, method, progress, error, sources, targets, limit, along)
    call require(size(sources) == size(d) .and. size(targets) == size(d), 'sources, targets and d must have one size', error)
    call fill(network, asked, on_host(ELEMENT, d), shape(d, c_size_t), sums, error)
    call finish_query(error, stat, errmsg, ran_on, ran_by)
