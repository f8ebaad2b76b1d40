  ! Ends every public call.
  subroutine finish(error, stat, errmsg, ran_on)
    type(c_error), intent(in) :: error
    integer, intent(out), optional :: stat, ran_on
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: text

    if (present(stat)) stat = error%status
    if (present(ran_on)) ran_on = int(max(fk_detail(error, DETAIL_BACKEND), 0_c_int64_t))
    if (error%status == FK_OK .and. error%message(1) == c_null_char) return
    call describe(error, text)
    if (present(errmsg)) errmsg = text
    if (error%status /= FK_OK .and. .not. present(stat)) error stop 'ferrokern: ' // text
  end subroutine

  ! C counts from 0 and sees the transposed matrix, so messages that name a place are made anew.
  subroutine describe(error, text)
    type(c_error), intent(in) :: error
    character(:), allocatable, intent(out) :: text
    character(size(error%message)) :: line
    integer(c_int64_t) :: graph, i, j

    graph = fk_detail(error, DETAIL_GRAPH) + 1
    i = fk_detail(error, DETAIL_COLUMN) + 1
    j = fk_detail(error, DETAIL_ROW) + 1
    if (i == 0) then
      line = transfer(error%message, line)
      line = line(:index(line, c_null_char) - 1)
    else if (error%status == FK_NEGATIVE_CYCLE) then
      write (line, '(*(g0))') 'graph ', graph, ': vertex ', i, ' is on a negative cycle'
    else if (error%status == FK_OVERFLOW) then
      write (line, '(*(g0))') 'graph ', graph, ': the distance from vertex ', i, ' to vertex ', j, ' overflows'
    else
      write (line, '(*(g0))') 'graph ', graph, ': the weight at (', i, ', ', j, ') is NaN or -infinity'
    end if
    text = trim(line)
  end subroutine

  ! Keeps the first failure.
  subroutine require(condition, message, error)
    logical, intent(in) :: condition
    character(*), intent(in) :: message
    type(c_error), intent(inout) :: error

    if (condition .or. error%status /= FK_OK) return
    error = c_error(FK_INVALID_INPUT)
    error%message(:len(message)) = transfer(message, error%message(:len(message)))
  end subroutine

  pure logical function same_shape(a, b)
    integer(c_size_t), intent(in) :: a(:), b(:)

    same_shape = size(a) == size(b)
    if (same_shape) same_shape = all(a == b)
  end function

