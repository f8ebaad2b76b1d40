    intent(in) :: a
    allocatable :: packed
    target :: a, packed
    real(c_double), intent(inout), contiguous, target :: mean(..)
    integer, intent(in), optional :: dim
    include 'mean_arguments.inc'
    integer(c_size_t) :: extents(2), step, pitch
    type(c_ptr) :: start

    ! A block of a larger matrix is read where it lies. Any other section is packed.
    extents = shape(a, c_size_t)
    start = c_null_ptr
    step = ELEMENT_BYTES(ELEMENT)
    pitch = extents(1) * step
    if (all(extents > 0)) then
      start = c_loc(a(1, 1))
      if (extents(1) > 1) step = bytes_between(start, c_loc(a(2, 1)))
      if (extents(2) > 1) pitch = bytes_between(start, c_loc(a(1, 2)))
      if (step /= ELEMENT_BYTES(ELEMENT) .or. pitch < extents(1) * step) then
        allocate (packed, source=a)
        start = c_loc(packed)
        pitch = ZERO
      end if
    end if
    call mean_on_host(handle_of(context), c_array(start, ELEMENT, HOST_MEMORY, extents(2), extents(1), pitch), extents, &
      mean, error, weights, finite_only, counted, dim)
    call finish(error, stat, errmsg, ran_on)
