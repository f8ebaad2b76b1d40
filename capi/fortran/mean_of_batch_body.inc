    intent(in) :: a
    contiguous :: a
    target :: a
    real(c_double), intent(inout), contiguous :: mean(:)
    include 'mean_arguments.inc'

    call mean_on_host(handle_of(context), on_host(ELEMENT, a), shape(a, c_size_t), mean, error, weights, finite_only, counted)
    call finish(error, stat, errmsg, ran_on)
