  ! The fk_progress that C calls: data is a watcher.
  recursive integer(c_int32_t) function tell_watcher(fraction, data) bind(c, name='')
    real(c_double), value :: fraction
    type(c_ptr), value :: data
    type(watcher), pointer :: following

    call c_f_pointer(data, following)
    tell_watcher = merge(0, 1, following%progress(fraction))
  end function

  ! Fills in the progress and progress_data of some options. following must outlast the call.
  subroutine watch(progress, following, callback, data)
    procedure(fk_progress), optional :: progress
    type(watcher), intent(out), target :: following
    type(c_funptr), intent(inout) :: callback
    type(c_ptr), intent(inout) :: data

    if (.not. present(progress)) return
    following%progress => progress
    callback = c_funloc(tell_watcher)
    data = c_loc(following)
  end subroutine

