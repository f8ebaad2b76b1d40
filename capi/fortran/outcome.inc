  ! Ends every public call. A failure is handled if the caller learns of it in another way than by stat.
  subroutine finish(error, stat, errmsg, ran_on, handled)
    type(c_error), intent(in) :: error
    integer, intent(out), optional :: stat, ran_on
    character(*), intent(inout), optional :: errmsg
    logical, intent(in), optional :: handled
    character(:), allocatable :: text

    if (present(stat)) stat = error%status
    if (present(ran_on)) ran_on = int(max(fk_detail(error, DETAIL_BACKEND), 0_c_int64_t))
    if (error%status == FK_OK .and. error%message(1) == c_null_char) return
    text = trim(message_of(error))
    if (present(errmsg)) errmsg = text
    if (present(handled)) then
      if (handled) return
    end if
    if (error%status /= FK_OK .and. .not. present(stat)) error stop 'ferrokern: ' // text
  end subroutine

  pure function message_of(error) result(line)
    type(c_error), intent(in) :: error
    character(size(error%message)) :: line

    line = transfer(error%message, line)
    line(index(line, c_null_char):) = ''
  end function

  ! Replaces the message, and keeps the details that lie behind it.
  subroutine reword(error, text)
    type(c_error), intent(inout) :: error
    character(*), intent(in) :: text

    error%message(:len_trim(text) + 1) = transfer(trim(text) // c_null_char, error%message)
  end subroutine

  ! A position that C reported, counted from 1; or 0 if there is none.
  pure integer(c_int64_t) function position(error, detail)
    type(c_error), intent(in) :: error
    integer(c_int32_t), intent(in) :: detail

    position = fk_detail(error, detail) + 1
  end function

  ! Keeps the first failure.
  subroutine require(condition, message, error)
    logical, intent(in) :: condition
    character(*), intent(in) :: message
    type(c_error), intent(inout) :: error

    if (condition .or. error%status /= FK_OK) return
    error = c_error(FK_INVALID_INPUT)
    call reword(error, message)
  end subroutine

  pure logical function same_shape(a, b)
    integer(c_size_t), intent(in) :: a(:), b(:)

    same_shape = size(a) == size(b)
    if (same_shape) same_shape = all(a == b)
  end function

