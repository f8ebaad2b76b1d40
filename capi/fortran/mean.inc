  subroutine mean_of_vector_i32(a, mean, context, stat, errmsg, ran_on, weights, finite_only, counted)
    integer(c_int32_t) :: a(:)
    integer, parameter :: ELEMENT = I32
    include 'mean_of_vector_body.inc'
  end subroutine

  subroutine mean_of_vector_f32(a, mean, context, stat, errmsg, ran_on, weights, finite_only, counted)
    real(c_float) :: a(:)
    integer, parameter :: ELEMENT = F32
    include 'mean_of_vector_body.inc'
  end subroutine

  subroutine mean_of_vector_f64(a, mean, context, stat, errmsg, ran_on, weights, finite_only, counted)
    real(c_double) :: a(:)
    integer, parameter :: ELEMENT = F64
    include 'mean_of_vector_body.inc'
  end subroutine

  subroutine mean_of_matrix_i32(a, mean, dim, context, stat, errmsg, ran_on, weights, finite_only, counted)
    integer(c_int32_t) :: a(:, :), packed(:, :)
    integer, parameter :: ELEMENT = I32
    include 'mean_of_matrix_body.inc'
  end subroutine

  subroutine mean_of_matrix_f32(a, mean, dim, context, stat, errmsg, ran_on, weights, finite_only, counted)
    real(c_float) :: a(:, :), packed(:, :)
    integer, parameter :: ELEMENT = F32
    include 'mean_of_matrix_body.inc'
  end subroutine

  subroutine mean_of_matrix_f64(a, mean, dim, context, stat, errmsg, ran_on, weights, finite_only, counted)
    real(c_double) :: a(:, :), packed(:, :)
    integer, parameter :: ELEMENT = F64
    include 'mean_of_matrix_body.inc'
  end subroutine

  subroutine mean_of_batch_i32(a, mean, context, stat, errmsg, ran_on, weights, finite_only, counted)
    integer(c_int32_t) :: a(:, :, :)
    integer, parameter :: ELEMENT = I32
    include 'mean_of_batch_body.inc'
  end subroutine

  subroutine mean_of_batch_f32(a, mean, context, stat, errmsg, ran_on, weights, finite_only, counted)
    real(c_float) :: a(:, :, :)
    integer, parameter :: ELEMENT = F32
    include 'mean_of_batch_body.inc'
  end subroutine

  subroutine mean_of_batch_f64(a, mean, context, stat, errmsg, ran_on, weights, finite_only, counted)
    real(c_double) :: a(:, :, :)
    integer, parameter :: ELEMENT = F64
    include 'mean_of_batch_body.inc'
  end subroutine

  subroutine mean_on_host(context, a, extents, mean, error, weights, finite_only, counted, dim)
    type(c_ptr), intent(in) :: context
    type(c_array), intent(in) :: a
    integer(c_size_t), intent(in) :: extents(:)
    real(c_double), intent(inout), target :: mean(..)
    type(c_error), intent(inout) :: error
    real(c_double), intent(in), optional, target :: weights(..)
    logical, intent(in), optional :: finite_only
    real(c_double), intent(inout), optional :: counted(..)
    integer, intent(in), optional :: dim
    type(mean_call) :: plan
    real(c_double), allocatable, target :: packed(:), totals(:)

    call plan_mean(plan, a, extents, shape(mean, c_size_t), dim, finite_only, counted, error)
    if (present(weights)) then
      call plan_weights(plan, on_host(F64, weights), shape(weights, c_size_t), extents, error)
      if (error%status == FK_OK .and. .not. is_contiguous(weights)) then
        call pack_reals(weights, packed)
        plan%options%weights%data = start_of(packed)
      end if
    end if
    if (error%status /= FK_OK) return
    allocate (totals(size(mean)))
    if (present(counted)) plan%options%counted = on_host(F64, totals)
    error%status = c_mean(context, plan%a, plan%over, on_host(F64, mean), plan%options, error)
    if (present(weights)) call reword_mean_failure(plan, shape(weights, c_size_t), error)
    if (present(counted) .and. error%status == FK_OK) call unpack_reals(totals, counted)
  end subroutine

  ! The means and the weights counted come back to the host, so it returns when done.
  subroutine mean_on_device(a, mean, dim, stat, errmsg, weights, finite_only, counted)
    type(fk_device_array), intent(in) :: a
    real(c_double), intent(inout), contiguous, target :: mean(..)
    integer, intent(in), optional :: dim
    type(fk_device_array), intent(in), optional :: weights
    logical, intent(in), optional :: finite_only
    real(c_double), intent(inout), optional :: counted(..)
    include 'outcome_arguments.inc'
    type(mean_call) :: plan
    type(fk_device_array) :: means, device_totals
    real(c_double), allocatable, target :: totals(:)

    call require_uploaded(a, error)
    call require(any(a%element == [I32, F32, F64]), 'a mean takes 32-bit integers or reals', error)
    if (error%status == FK_OK) call plan_mean(plan, on_gpu(a), a%extents, shape(mean, c_size_t), dim, finite_only, counted, error)
    if (present(weights)) then
      call require_weights(weights, error)
      if (error%status == FK_OK) call plan_weights(plan, on_gpu(weights), weights%extents, a%extents, error)
    end if
    call make_like(means, a%context, F64, shape(mean, c_size_t), error)
    if (present(counted)) call make_like(device_totals, a%context, F64, shape(mean, c_size_t), error)
    if (error%status == FK_OK) then
      if (present(counted)) plan%options%counted = on_gpu(device_totals)
      error%status = c_mean(a%context, plan%a, plan%over, on_gpu(means), plan%options, error)
      if (present(weights)) call reword_mean_failure(plan, weights%extents, error)
    end if
    call copy(DEVICE_TO_HOST, means, start_of(mean), error)
    if (present(counted)) then
      allocate (totals(size(mean)))
      call copy(DEVICE_TO_HOST, device_totals, start_of(totals), error)
      if (error%status == FK_OK) call unpack_reals(totals, counted)
    end if
    call fk_free(means)
    call fk_free(device_totals)
    call finish(error, stat, errmsg)
  end subroutine

