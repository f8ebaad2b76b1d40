! The Fortran module. It is built with -ffpe-trap=invalid,zero,overflow.
program binding
  use checks
  implicit none

  type(fk_context) :: gpu

  call adds()
  call means()
  call weighted_means()
  call paths()
  call batches()
  call products()
  call watched_solves()
  call mistakes()

  if (opens(gpu)) then
    call device_arrays()
    call fk_free(gpu)
  end if
  if (failures > 0) error stop 1

contains

  subroutine check_path(successors, from, to, expected)
    integer, intent(in) :: successors(:, :), from, to, expected(:)
    integer, allocatable :: path(:)

    call fk_shortest_path(successors, from, to, path)
    call check(size(path) == size(expected), 'the length of a path')
    if (size(path) == size(expected)) call check(all(path == expected), 'a path')
  end subroutine

  ! The arcs 1>2 of 4, 2>3 of 3 and 1>3 of 9.
  function chain()
    real :: chain(3, 3)

    chain = fk_no_edge(chain)
    chain(1, 2:3) = [4, 9]
    chain(2, 3) = 3
  end function

  subroutine adds()
    integer :: whole(6), ran_on, backend, threads
    integer(int8) :: bytes(1)
    integer(int64) :: longs(1)
    real :: cube(2, 2, 2)
    real(real64) :: doubles(2), none(0)
    type(fk_context) :: cpu

    whole = [1, 2, 3, 4, 5, 6]
    call fk_add([10, 20, 30], whole(6:2:-2), whole(1:5:2))
    call check(all(whole == [16, 2, 24, 4, 32, 6]), 'add of sections')
    call fk_add([127_int8], [2_int8], bytes)
    call fk_add([2_int64**40], [1_int64], longs)
    call check(bytes(1) == -127 .and. longs(1) == 2_int64**40 + 1, 'add of 8 and 64 bits')
    cube = 1.5
    call fk_add(cube, cube, cube)
    call check(all(cube == 3), 'add in place')
    call fk_add(none, none, none)

    call fk_create_context(cpu, FK_BACKEND_CPU, threads=1)
    call fk_context_settings(cpu, backend, threads=threads)
    call check(backend == FK_BACKEND_CPU .and. threads == 1, 'the settings of a context')
    call fk_add([huge(1d0), 1d0], [huge(1d0), 2d0], doubles, cpu, ran_on=ran_on)
    call check(all(doubles == [fk_no_edge(doubles), 3d0]) .and. ran_on == FK_BACKEND_CPU, 'add that overflows')
    call fk_free(cpu)
  end subroutine

  subroutine means()
    integer :: row(4), matrix(4, 3), i
    real(real64) :: mean, each(6)

    row = [1, 100, 3, 100]
    call fk_mean(row(::2), mean)
    call check(mean == 2, 'mean of every second element')
    call fk_mean(real(row), mean)
    call check(mean == 51, 'mean of reals')

    matrix = reshape([(i, i = 1, 12)], [4, 3])
    call fk_mean(matrix(2:3, 2:3), mean)
    call check(mean == 8.5, 'mean of a block')
    call fk_mean(matrix(2:3, :), each(::2), dim=1)
    call check(all(each(::2) == [2.5, 6.5, 10.5]), 'mean of a block along dim 1')
    call fk_mean(matrix(::3, 3:1:-2), each(:2), dim=1)
    call check(all(each(:2) == [10.5, 2.5]), 'mean of a strided, reversed section')
    call fk_mean(matrix(2:2, :), mean)
    call check(mean == 6, 'mean of one row')
    call fk_mean(real(matrix, real64), each(:4), dim=2)
    call check(all(each(:4) == [5, 6, 7, 8]), 'mean along dim 2')
  end subroutine

  subroutine weighted_means()
    real :: batch(3, 3, 2)
    real(real64) :: mean, total, each(3), counted(6), trips(3, 3), larger(6, 3)

    call fk_mean([1, 5, huge(1)], mean, weights=[3d0, 1d0, 9d0], finite_only=.true., counted=total)
    call check(mean == 2 .and. total == 4, 'a weighted mean of a vector')
    call fk_mean(chain(), each, dim=2, weights=[0d0, 4d0, 1d0], finite_only=.true., counted=counted(::2))
    call check(all(each(:2) == [5, 3]) .and. all(counted(::2) == [5, 1, 0]), 'weights along dim 2')
    larger = 0
    larger(1, 2:3) = [4, 1]
    call fk_mean(chain(), mean, weights=larger(::2, :))
    call check(mean == 5, 'weights in a section, of which zeros leave out infinities')

    batch(:, :, 1) = chain()
    batch(:, :, 2) = 2 * chain()
    trips = larger(::2, :)
    call fk_mean(batch, each(:2), weights=trips)
    call check(all(each(:2) == [5, 10]), 'a mean for each matrix of a batch')
    trips(3, 2) = -1
    call fk_mean(batch, each(:2), weights=trips, stat=stat, errmsg=errmsg)
    call check_failed(FK_INVALID_INPUT, 'weights(3, 2) must be')
    call fk_mean(chain(), mean, weights=trips(:, 1), stat=stat, errmsg=errmsg)
    call check_failed(FK_INVALID_INPUT, 'weights must have the shape')
  end subroutine

  subroutine paths()
    real :: d(3, 3), larger(5, 4)
    real(real64) :: doubles(2, 2)
    integer :: successors(3, 3), whole(3, 3)

    d = chain()
    call fk_floyd_warshall(d, successors)
    call check(d(1, 3) == 7 .and. d(3, 1) == fk_no_edge(d) .and. d(2, 2) == 0, 'd(i, j) is from i to j')
    call check_path(successors, 1, 3, [1, 2, 3])
    call check_path(successors, 2, 2, [2])
    call check_path(successors, 3, 1, [integer ::])

    larger = -1
    larger(2:4, 2:4) = chain()
    call fk_floyd_warshall(larger(2:4, 2:4))
    call check(all(larger(2:4, 2:4) == d) .and. count(larger == -1) == 11, 'a solve of a block')

    doubles = reshape([0d0, -fk_no_edge(1d0), 1d0, 0d0], [2, 2])
    call fk_floyd_warshall(doubles, stat=stat, errmsg=errmsg)
    call check_failed(FK_INVALID_INPUT, 'the weight at (2, 1)')
    whole = fk_no_edge(whole)
    whole(1, 2) = 1500000000
    whole(2, 3) = 1500000000
    call fk_floyd_warshall(whole, stat=stat, errmsg=errmsg)
    call check_failed(FK_OVERFLOW, 'from vertex 1 to vertex 3')
    call check(whole(1, 1) == fk_no_edge(whole), 'a failed solve changes nothing')
  end subroutine

  function mixed_batch() result(d)
    real :: d(3, 3, 2)

    d = spread(chain(), 3, 2)
    d(3, 3, 1) = -1
  end function

  subroutine check_batch(d, successors, statuses)
    real, intent(in) :: d(:, :, :)
    integer, intent(in) :: successors(:, :, :), statuses(:)

    call check_failed(FK_NEGATIVE_CYCLE, 'graph 1: vertex 3')
    call check(all(statuses == [FK_NEGATIVE_CYCLE, FK_OK]) .and. d(1, 3, 2) == 7, 'a batch')
    call check_path(successors(:, :, 2), 1, 3, [1, 2, 3])
  end subroutine

  subroutine batches()
    real :: d(3, 3, 2)
    integer :: successors(3, 3, 2), statuses(2)

    d = mixed_batch()
    call fk_floyd_warshall(d, successors, statuses, stat=stat, errmsg=errmsg)
    call check_batch(d, successors, statuses)

    d = mixed_batch()
    statuses = -1
    call fk_floyd_warshall(d, statuses=statuses)
    call check(all(statuses == [FK_NEGATIVE_CYCLE, FK_OK]) .and. d(1, 3, 2) == 7, 'statuses without stat')
  end subroutine

  subroutine products()
    integer :: a(2, 3), b(3, 1), c(3, 1)
    real :: x(1, 2), y(2, 2), z(1, 2)

    a = reshape([1, -3, huge(1), 5, 9, 9], [2, 3])
    b(:, 1) = [4, 0, 1]
    c(:, 1) = [2, -7, huge(1)]
    call fk_minplus(a, b, c(::2, :))
    call check(all(c(:, 1) == [2, -7, 1]), 'a product into a section')
    call fk_minplus(a, b, c, stat=stat, errmsg=errmsg)
    call check_failed(FK_INVALID_INPUT, 'a(m, k), b(k, n) and c(m, n)')
    x = 1
    y = 1
    z = 1
    y(2, 1) = -fk_no_edge(y)
    call fk_minplus(x, y, z, stat=stat, errmsg=errmsg)
    call check_failed(FK_INVALID_INPUT, 'b(2, 1) is NaN')
    a = 1500000000
    b = 1500000000
    c(:, 1) = [0, huge(1), 0]
    call fk_minplus(a, b, c(:2, :), stat=stat, errmsg=errmsg)
    call check_failed(FK_OVERFLOW, 'c(2, 1) overflows')
  end subroutine

  subroutine watched_solves()
    real :: d(3, 3)
    integer :: successors(6, 3)

    d = chain()
    call fk_floyd_warshall(d, stat=stat, errmsg=errmsg, progress=give_up)
    call check_failed(FK_CANCELLED, 'cancelled')
    call check(all(d == chain()), 'a cancelled solve changes nothing')
    last_fraction = -1
    successors = -9
    call fk_floyd_warshall(d, successors(::2, :), progress=go_on)
    call check(last_fraction == 1 .and. d(1, 3) == 7, 'progress ends at 1')
    call check(all(successors(2::2, :) == -9), 'successors in a section')
    call check_path(successors(::2, :), 1, 3, [1, 2, 3])
  end subroutine

  subroutine mistakes()
    real :: wide(2, 3)
    real(real64) :: mean, each(2)
    integer :: loop(2, 2)
    integer, allocatable :: path(:)
    type(fk_device_array) :: empty

    wide = 1
    loop = 1
    call fk_add(wide, wide, wide(:, :2), stat=stat, errmsg=errmsg)
    call check_failed(FK_INVALID_INPUT, 'one shape')
    call fk_mean(wide(:, :0), mean, stat=stat, errmsg=errmsg)
    call check_failed(FK_INVALID_INPUT, 'mean of nothing')
    call fk_mean(wide, each, dim=1, stat=stat, errmsg=errmsg)
    call check_failed(FK_INVALID_INPUT, 'shape of sum(a, dim)')
    call fk_mean(wide, each, dim=3, stat=stat, errmsg=errmsg)
    call check_failed(FK_INVALID_INPUT, 'dim must be')
    call fk_floyd_warshall(wide, stat=stat, errmsg=errmsg)
    call check_failed(FK_INVALID_INPUT, 'square')
    call fk_floyd_warshall(wide(:, :2), loop(:1, :), stat=stat, errmsg=errmsg)
    call check_failed(FK_INVALID_INPUT, 'shape of d')
    call fk_shortest_path(loop, 0, 1, path, stat, errmsg)
    call check_failed(FK_INVALID_INPUT, 'between 1 and n')
    call fk_shortest_path(loop, 1, 2, path, stat, errmsg)
    call check_failed(FK_INVALID_INPUT, 'do not lead')
    call fk_mean(empty, mean, stat=stat, errmsg=errmsg)
    call check_failed(FK_INVALID_INPUT, 'call fk_upload first')
  end subroutine

  subroutine device_arrays()
    type(fk_device_array) :: a, total
    integer :: matrix(2, 3), successors(3, 3, 2), statuses(2)
    real :: d(3, 3, 2)
    real(real64) :: mean, each(2), counted(2)

    call fk_upload(reshape([1, 2, 3, 4, 5, 6], [2, 3]), a, gpu)
    call fk_add(a, a, total)
    call fk_add(total, a, total)
    call fk_download(total, matrix)
    call check(all(matrix(2, :) == [6, 12, 18]), 'add on the device')
    call fk_mean(a, mean)
    call fk_mean(a, each, dim=2)
    call check(mean == 3.5 .and. all(each == [3, 4]), 'mean on the device')
    call fk_download(a, d, stat, errmsg)
    call check_failed(FK_INVALID_INPUT, 'type and shape')

    call fk_upload(mixed_batch(), a, gpu)
    call fk_upload(reshape([0, 0, 0, 2, 0, 0, 0, 1, 1], [3, 3]), total, gpu)
    call fk_mean(a, each, weights=total, finite_only=.true., counted=counted)
    call check(each(1) == 2.5 .and. all(counted == [4, 3]), 'a weighted mean of a batch on the device')
    call fk_floyd_warshall(a, successors, statuses, stat, errmsg)
    call fk_download(a, d)
    call check_batch(d, successors, statuses)
    call fk_upload(mixed_batch(), a, gpu)
    statuses = -1
    call fk_floyd_warshall(a, statuses=statuses)
    call check(all(statuses == [FK_NEGATIVE_CYCLE, FK_OK]), 'statuses without stat, on the device')

    call fk_upload(chain(), a, gpu)
    call fk_upload(chain(), total, gpu)
    call fk_minplus(a, a, total)
    call fk_download(total, d(:, :, 1))
    call check(d(1, 3, 1) == 7 .and. d(3, 1, 1) == fk_no_edge(d), 'a product on the device')
    call fk_floyd_warshall(a, stat=stat, errmsg=errmsg, progress=give_up)
    call check_failed(FK_CANCELLED, 'cancelled')
    call fk_free(a)
    call fk_free(total)
  end subroutine

end program
