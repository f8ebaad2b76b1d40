    real(c_double), intent(in), optional :: weights(..)
    logical, intent(in), optional :: finite_only
    real(c_double), intent(inout), optional :: counted(..)
    include 'host_arguments.inc'
