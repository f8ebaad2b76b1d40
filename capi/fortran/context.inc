  ! backend is an FK_BACKEND_ constant, and device counts GPUs from 0, as CUDA does. What is absent is
  ! as in the default context. FK_BACKEND_CUDA opens the GPU now.
  subroutine fk_create_context(context, backend, device, threads, stat, errmsg)
    type(fk_context), intent(out) :: context
    integer, intent(in), optional :: backend, device, threads
    include 'outcome_arguments.inc'

    error%status = fk_context_create(int(or_zero(backend), c_int32_t), &
      merge(or_zero(device), DEFAULT_DEVICE, present(device)), or_zero(threads), context%handle, error)
    call finish(error, stat, errmsg)
  end subroutine

  ! Reads a context's settings, with the defaults filled in.
  subroutine fk_context_settings(context, backend, device, threads, stat, errmsg)
    type(fk_context), intent(in), optional :: context
    integer, intent(out), optional :: backend, device, threads
    include 'outcome_arguments.inc'
    integer(c_int32_t) :: c_backend
    integer(c_size_t) :: c_device, c_threads

    error%status = c_context_settings(handle_of(context), c_backend, c_device, c_threads, error)
    if (error%status == FK_OK) then
      if (present(backend)) backend = c_backend
      if (present(device)) device = int(c_device)
      if (present(threads)) threads = int(c_threads)
    end if
    call finish(error, stat, errmsg)
  end subroutine

  ! The number of GPUs that the driver sees, and 0 if there is no working driver.
  integer function fk_gpu_count()
    fk_gpu_count = int(c_gpu_count())
  end function

  ! Its device arrays and networks can then only be freed.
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

