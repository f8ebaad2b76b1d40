  ! Checks the shapes of a mean. C sees each column of a matrix, or each matrix of a batch, as a row.
  subroutine plan_mean(plan, a, extents, means_shape, dim, finite_only, counted, error)
    type(mean_call), intent(out) :: plan
    type(c_array), intent(in) :: a
    integer(c_size_t), intent(in) :: extents(:), means_shape(:)
    integer, intent(in), optional :: dim
    logical, intent(in), optional :: finite_only
    real(c_double), intent(in), optional :: counted(..)
    type(c_error), intent(inout) :: error

    plan%a = a
    plan%options%size = c_sizeof(plan%options)
    if (present(finite_only)) plan%options%finite_only = merge(1, 0, finite_only)
    if (present(dim)) then
      call require(size(extents) == 2 .and. (dim == 1 .or. dim == 2), 'dim must be 1 or 2, of a matrix', error)
      if (error%status /= FK_OK) return
      plan%over = merge(OVER_EACH_ROW, OVER_EACH_COLUMN, dim == 1)
      call require(same_shape(means_shape, [extents(3 - dim)]), 'mean must have the shape of sum(a, dim)', error)
    else if (size(extents) == 3 .and. size(means_shape) > 0) then
      plan%over = OVER_EACH_ROW
      plan%a%rows = extents(3)
      plan%a%cols = product(extents(:2))
      call require(same_shape(means_shape, extents(3:)), 'mean must have an element for each matrix of a', error)
    else
      call require(size(means_shape) == 0, 'without dim, mean must be a scalar', error)
    end if
    call require(all(extents > 0), 'the mean of nothing is undefined', error)
    if (present(counted)) then
      call require(same_shape(shape(counted, c_size_t), means_shape), 'counted must have the shape of mean', error)
    end if
  end subroutine

  subroutine plan_weights(plan, weights, weights_shape, extents, error)
    type(mean_call), intent(inout) :: plan
    type(c_array), intent(in) :: weights
    integer(c_size_t), intent(in) :: weights_shape(:), extents(:)
    type(c_error), intent(inout) :: error

    plan%options%weights = c_array(weights%data, weights%element, weights%memory, plan%a%rows, plan%a%cols)
    if (same_shape(weights_shape, extents)) return
    if (plan%over == OVER_EACH_ROW .and. same_shape(weights_shape, extents(:size(extents) - 1))) then
      plan%options%weights%rows = 1
    else if (plan%over == OVER_EACH_COLUMN .and. same_shape(weights_shape, extents(2:))) then
      plan%options%weights%cols = 1
    else
      call require(.false., 'weights must have the shape of a, or that of the cells of one mean', error)
    end if
  end subroutine

  ! C counts from 0 and sees the weights in another shape, so a message that names one is made anew.
  subroutine reword_mean_failure(plan, weights_shape, error)
    type(mean_call), intent(in) :: plan
    integer(c_size_t), intent(in) :: weights_shape(:)
    type(c_error), intent(inout) :: error
    character(160) :: subscripts
    integer(c_int64_t) :: before
    integer :: axis

    if (position(error, DETAIL_ROW) == 0) return
    before = fk_detail(error, DETAIL_ROW) * plan%options%weights%cols + fk_detail(error, DETAIL_COLUMN)
    write (subscripts, '(*(g0, :, ", "))') &
      (mod(before / product(weights_shape(:axis - 1)), weights_shape(axis)) + 1, axis = 1, size(weights_shape))
    call reword(error, 'weights(' // trim(subscripts) // ') must be finite and not negative')
  end subroutine

