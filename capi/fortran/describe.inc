  ! Where a contiguous array starts. C_LOC itself does not take an empty one.
  type(c_ptr) function start_of(array)
    type(*), target, intent(in) :: array(..)

    start_of = c_null_ptr
    if (size(array, kind=c_size_t) > 0) start_of = c_loc(array)
  end function

  ! C sees each column as a row, so it sees a matrix transposed.
  pure type(c_array) function described(start, element, memory, extents)
    type(c_ptr), intent(in) :: start
    integer, intent(in) :: element
    integer(c_int32_t), intent(in) :: memory
    integer(c_size_t), intent(in) :: extents(:)

    described = c_array(start, element, memory, product(extents(2:)), product(extents(:min(1, size(extents)))), ZERO)
  end function

  ! The array must be contiguous.
  type(c_array) function on_host(element, array)
    integer, intent(in) :: element
    type(*), target, intent(in) :: array(..)

    on_host = described(start_of(array), element, HOST_MEMORY, shape(array, c_size_t))
  end function

  ! The array must hold something.
  pure type(c_array) function on_gpu(array)
    type(fk_device_array), intent(in) :: array

    on_gpu = described(array%start, array%element, DEVICE_MEMORY, array%extents)
  end function

  pure integer(c_size_t) function bytes_between(first, second)
    type(c_ptr), intent(in) :: first, second

    bytes_between = transfer(second, 0_c_intptr_t) - transfer(first, 0_c_intptr_t)
  end function

  ! These two stand in for CONTIGUOUS on an optional array of up to three dimensions.
  subroutine pack_reals(array, packed)
    real(c_double), intent(in) :: array(..)
    real(c_double), allocatable, intent(out) :: packed(:)

    allocate (packed(size(array, kind=c_size_t)))
    select rank (array)
    rank (1); packed(:) = array
    rank (2); packed(:) = [array]
    rank (3); packed(:) = [array]
    end select
  end subroutine

  subroutine unpack_reals(packed, array)
    real(c_double), intent(in) :: packed(:)
    real(c_double), intent(inout) :: array(..)

    select rank (array)
    rank (0); array = packed(1)
    rank (1); array = packed
    rank (2); array = reshape(packed, [size(array, 1), size(array, 2)])
    rank (3); array = reshape(packed, [size(array, 1), size(array, 2), size(array, 3)])
    end select
  end subroutine

