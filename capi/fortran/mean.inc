  subroutine mean_of_vector_i32(a, mean, context, stat, errmsg, ran_on)
    integer(c_int32_t) :: a(:)
    integer, parameter :: ELEMENT = I32
    include 'mean_of_vector_body.inc'
  end subroutine

  subroutine mean_of_vector_f32(a, mean, context, stat, errmsg, ran_on)
    real(c_float) :: a(:)
    integer, parameter :: ELEMENT = F32
    include 'mean_of_vector_body.inc'
  end subroutine

  subroutine mean_of_vector_f64(a, mean, context, stat, errmsg, ran_on)
    real(c_double) :: a(:)
    integer, parameter :: ELEMENT = F64
    include 'mean_of_vector_body.inc'
  end subroutine

  subroutine mean_of_matrix_i32(a, mean, dim, context, stat, errmsg, ran_on)
    integer(c_int32_t) :: a(:, :), packed(:, :)
    integer, parameter :: ELEMENT = I32
    include 'mean_of_matrix_body.inc'
  end subroutine

  subroutine mean_of_matrix_f32(a, mean, dim, context, stat, errmsg, ran_on)
    real(c_float) :: a(:, :), packed(:, :)
    integer, parameter :: ELEMENT = F32
    include 'mean_of_matrix_body.inc'
  end subroutine

  subroutine mean_of_matrix_f64(a, mean, dim, context, stat, errmsg, ran_on)
    real(c_double) :: a(:, :), packed(:, :)
    integer, parameter :: ELEMENT = F64
    include 'mean_of_matrix_body.inc'
  end subroutine

  ! C sees each column as a row.
  subroutine mean_at(element, context, extents, a, pitch, over, mean, error)
    integer, intent(in) :: element
    type(c_ptr), intent(in) :: context, a, mean
    integer(c_size_t), intent(in) :: extents(2), pitch
    integer(c_int32_t), intent(in) :: over
    type(c_error), intent(inout) :: error

    call require(all(extents > 0), 'the mean of nothing is undefined', error)
    if (error%status /= FK_OK) return
    select case (element)
    case (I32); error%status = fk_mean_i32(context, extents(2), extents(1), a, pitch, over, mean, error)
    case (F32); error%status = fk_mean_f32(context, extents(2), extents(1), a, pitch, over, mean, error)
    case (F64); error%status = fk_mean_f64(context, extents(2), extents(1), a, pitch, over, mean, error)
    end select
  end subroutine

  subroutine choose_means(extents, dim, means_shape, over, error)
    integer(c_size_t), intent(in) :: extents(:), means_shape(:)
    integer, intent(in), optional :: dim
    integer(c_int32_t), intent(out) :: over
    type(c_error), intent(inout) :: error

    over = OVER_ALL
    if (.not. present(dim)) then
      call require(size(means_shape) == 0, 'without dim, mean must be a scalar', error)
      return
    end if
    call require(size(extents) == 2 .and. (dim == 1 .or. dim == 2), 'dim must be 1 or 2, of a matrix', error)
    if (error%status /= FK_OK) return
    over = merge(OVER_EACH_ROW, OVER_EACH_COLUMN, dim == 1)
    call require(same_shape(means_shape, [extents(3 - dim)]), 'mean must have the shape of sum(a, dim)', error)
  end subroutine

  pure integer(c_size_t) function bytes_between(first, second)
    type(c_ptr), intent(in) :: first, second

    bytes_between = transfer(second, 0_c_intptr_t) - transfer(first, 0_c_intptr_t)
  end function

  ! The means come back to the host, so it returns when done.
  subroutine mean_on_device(a, mean, dim, stat, errmsg)
    type(fk_device_array), intent(in) :: a
    real(c_double), intent(inout), contiguous, target :: mean(..)
    integer, intent(in), optional :: dim
    include 'outcome_arguments.inc'
    type(fk_device_array) :: means
    procedure(c_cuda_mean), pointer :: c_function
    integer(c_int32_t) :: over
    integer(c_size_t) :: columns

    call require_uploaded(a, error)
    call require(any(a%element == [I32, F32, F64]), 'a mean takes 32-bit integers or reals', error)
    if (error%status == FK_OK) call choose_means(a%extents, dim, shape(mean, c_size_t), over, error)
    call make_like(means, a%context, F64, shape(mean, c_size_t), error)
    if (error%status == FK_OK) then
      select case (a%element)
      case (I32); c_function => fk_cuda_mean_i32
      case (F32); c_function => fk_cuda_mean_f32
      case default; c_function => fk_cuda_mean_f64
      end select
      columns = ONE
      if (present(dim)) columns = a%extents(2)
      error%status = c_function(a%context, c_null_ptr, columns, product(a%extents) / max(columns, ONE), &
        a%start, ZERO, over, means%start, error)
    end if
    call copy(DEVICE_TO_HOST, means, start_of(mean), error)
    call fk_free(means)
    call finish(error, stat, errmsg)
  end subroutine

