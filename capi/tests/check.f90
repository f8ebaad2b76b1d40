! What the Fortran tests share. A failed check is printed, and the test goes on.
module checks
  use, intrinsic :: iso_fortran_env
  use ferrokern
  implicit none

  integer :: failures = 0, stat
  character(256) :: errmsg = ''
  real(real64) :: last_fraction = -1

contains

  subroutine check(passed, what)
    logical, intent(in) :: passed
    character(*), intent(in) :: what

    if (passed) return
    write (error_unit, '(*(a))') 'failed: ', what, ' [last message: ', trim(errmsg), ']'
    failures = failures + 1
  end subroutine

  subroutine check_failed(kind, words)
    integer, intent(in) :: kind
    character(*), intent(in) :: words

    call check(stat == kind .and. index(errmsg, words) > 0, words)
  end subroutine

  ! Whether the tests of device memory can run. FERROKERN_REQUIRE_GPU=1 says that they must.
  logical function opens(gpu)
    type(fk_context), intent(out) :: gpu
    character :: required

    call fk_create_context(gpu, FK_BACKEND_CUDA, stat=stat, errmsg=errmsg)
    opens = stat == FK_OK
    call check(opens .eqv. fk_gpu_count() > 0, 'the number of GPUs')
    if (opens) return
    call get_environment_variable('FERROKERN_REQUIRE_GPU', required)
    call check(stat == FK_UNAVAILABLE .and. required /= '1', 'the GPU opens')
    print '(a)', 'device tests skipped'
  end function

  logical function go_on(fraction)
    real(real64), intent(in) :: fraction

    last_fraction = fraction
    go_on = .true.
  end function

  logical function give_up(fraction)
    real(real64), intent(in) :: fraction

    give_up = .not. go_on(fraction)
  end function

end module
