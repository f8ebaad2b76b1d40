  ! backend is an FK_BACKEND_ constant. device counts GPUs from 0, as CUDA does, and threads is one
  ! for each processor unless given. FK_BACKEND_CUDA opens the GPU now.
  subroutine fk_create_context(context, backend, device, threads, stat, errmsg)
    type(fk_context), intent(out) :: context
    integer, intent(in), optional :: backend, device, threads
    include 'outcome_arguments.inc'

    error%status = fk_context_create(int(or_zero(backend), c_int32_t), or_zero(device), or_zero(threads), &
      context%handle, error)
    call finish(error, stat, errmsg)
  end subroutine

  ! Its device arrays can then only be freed.
  subroutine free_context(context)
    type(fk_context), intent(inout) :: context

    call fk_context_destroy(context%handle)
    context%handle = c_null_ptr
  end subroutine

  type(c_ptr) function handle_of(context)
    type(fk_context), intent(in), optional :: context

    handle_of = c_null_ptr
    if (present(context)) handle_of = context%handle
  end function

  pure integer(c_size_t) function or_zero(number)
    integer, intent(in), optional :: number

    or_zero = 0
    if (present(number)) or_zero = number
  end function

  ! Where a contiguous array starts. C_LOC itself does not take an empty one.
  type(c_ptr) function start_of(array)
    type(*), target, intent(in) :: array(..)

    start_of = c_null_ptr
    if (size(array, kind=c_size_t) > 0) start_of = c_loc(array)
  end function

