  subroutine minplus_i32(a, b, c, context, stat, errmsg, ran_on)
    integer(c_int32_t) :: a(:, :), b(:, :), c(:, :)
    integer, parameter :: ELEMENT = I32
    include 'minplus_body.inc'
  end subroutine

  subroutine minplus_f32(a, b, c, context, stat, errmsg, ran_on)
    real(c_float) :: a(:, :), b(:, :), c(:, :)
    integer, parameter :: ELEMENT = F32
    include 'minplus_body.inc'
  end subroutine

  subroutine minplus_f64(a, b, c, context, stat, errmsg, ran_on)
    real(c_double) :: a(:, :), b(:, :), c(:, :)
    integer, parameter :: ELEMENT = F64
    include 'minplus_body.inc'
  end subroutine

  subroutine minplus_on_device(a, b, c, stat, errmsg)
    type(fk_device_array), intent(in) :: a, b
    type(fk_device_array), intent(inout) :: c
    include 'outcome_arguments.inc'

    call require_weights(a, error)
    call require_weights(b, error)
    call require_weights(c, error)
    call require(a%element == c%element .and. b%element == c%element, 'a, b and c must have one type', error)
    if (error%status == FK_OK) then
      call require(all([size(a%extents), size(b%extents), size(c%extents)] == 2), 'a, b and c must be matrices', error)
      call minplus_at(c%context, on_gpu(a), on_gpu(b), on_gpu(c), error)
    end if
    call finish(error, stat, errmsg)
  end subroutine

  ! C sees the transposes, and the transpose of the product is that of b times that of a.
  subroutine minplus_at(context, a, b, c, error)
    type(c_ptr), intent(in) :: context
    type(c_array), intent(in) :: a, b, c
    type(c_error), intent(inout) :: error

    call require(a%rows == b%cols .and. a%cols == c%cols .and. b%rows == c%rows, &
      'the shapes must be a(m, k), b(k, n) and c(m, n)', error)
    if (error%status /= FK_OK) return
    error%status = c_minplus(context, b, a, c, c_null_ptr, error)
    call reword_product_failure(error)
  end subroutine

  ! C's message about a weight starts "in a," and so on, where its a is our b.
  subroutine reword_product_failure(error)
    type(c_error), intent(inout) :: error
    character(160) :: line
    character :: matrix
    integer(c_int64_t) :: i, j

    i = position(error, DETAIL_COLUMN)
    j = position(error, DETAIL_ROW)
    if (i == 0) return
    if (error%status == FK_OVERFLOW) then
      write (line, '(*(g0))') 'the sum for c(', i, ', ', j, ') overflows'
    else
      matrix = merge('b', merge('a', 'c', error%message(4) == 'b'), error%message(4) == 'a')
      write (line, '(*(g0))') matrix, '(', i, ', ', j, ') is NaN or -infinity'
    end if
    call reword(error, line)
  end subroutine

