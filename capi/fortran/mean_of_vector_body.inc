    intent(in) :: a
    contiguous :: a
    target :: a
    real(c_double), intent(out), target :: mean
    include 'host_arguments.inc'

    call mean_at(ELEMENT, handle_of(context), [size(a, kind=c_size_t), ONE], start_of(a), ZERO, OVER_ALL, &
      c_loc(mean), error)
    call finish(error, stat, errmsg, ran_on)
