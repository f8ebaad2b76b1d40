  subroutine solve_i32(d, successors, statuses, context, stat, errmsg, ran_on, progress)
    integer(c_int32_t) :: d(..)
    integer, parameter :: ELEMENT = I32
    include 'solve_body.inc'
  end subroutine

  subroutine solve_f32(d, successors, statuses, context, stat, errmsg, ran_on, progress)
    real(c_float) :: d(..)
    integer, parameter :: ELEMENT = F32
    include 'solve_body.inc'
  end subroutine

  subroutine solve_f64(d, successors, statuses, context, stat, errmsg, ran_on, progress)
    real(c_double) :: d(..)
    integer, parameter :: ELEMENT = F64
    include 'solve_body.inc'
  end subroutine

  ! The successors and statuses are host arrays. After a failure other than FK_INVALID_INPUT, that
  ! graph's distances are unspecified.
  subroutine solve_on_device(d, successors, statuses, stat, errmsg, progress)
    type(fk_device_array), intent(inout) :: d
    integer(c_int32_t), intent(inout), optional :: successors(..)
    integer, intent(out), optional :: statuses(:)
    procedure(fk_progress), optional :: progress
    include 'outcome_arguments.inc'

    call require_weights(d, error)
    if (error%status == FK_OK) then
      call solve_at(d%context, on_gpu(d), d%extents, successors, statuses, progress, error)
    else if (present(statuses)) then
      statuses = error%status
    end if
    call finish(error, stat, errmsg, handled=present(statuses) .and. batch_ran(error))
  end subroutine

  subroutine solve_at(context, d, extents, successors, statuses, progress, error)
    type(c_ptr), intent(in) :: context
    type(c_array), intent(in) :: d
    integer(c_size_t), intent(in) :: extents(:)
    integer(c_int32_t), intent(inout), optional :: successors(..)
    integer, intent(out), optional :: statuses(:)
    procedure(fk_progress), optional :: progress
    type(c_error), intent(inout) :: error
    integer(c_int32_t), allocatable, target :: listed(:), packed(:, :, :)
    type(c_solve_options) :: options
    type(watcher), target :: following

    allocate (listed(product(extents(3:))))
    call require(size(extents) == 2 .or. size(extents) == 3, 'd must have rank 2, or 3 for a batch', error)
    if (error%status == FK_OK) call require(extents(1) == extents(2), 'd must be square', error)
    if (present(statuses)) call require(size(statuses) == size(listed), 'statuses must have one element for each graph', error)
    if (present(successors)) then
      call require(same_shape(shape(successors, c_size_t), extents), 'successors must have the shape of d', error)
    end if

    if (error%status == FK_OK) then
      options%size = c_sizeof(options)
      options%statuses = on_host(I32, listed)
      call watch(progress, following, options%progress, options%progress_data)
      if (.not. present(successors)) then
        error%status = c_solve(context, d, options, error)
      else if (is_contiguous(successors)) then
        call solve_with_successors(context, d, options, listed, successors, error)
      else
        allocate (packed(extents(1), extents(2), size(listed)))
        call solve_with_successors(context, d, options, listed, packed, error)
        if (batch_ran(error)) call unpack_successors(packed, successors)
      end if
      call reword_solve_failure(error)
    end if
    if (present(statuses)) statuses = error%status
    if (present(statuses) .and. batch_ran(error)) statuses = listed
  end subroutine

  ! C sees the graph with every arc reversed. That has the same distances, and its predecessors
  ! are this graph's successors. They must be contiguous here.
  subroutine solve_with_successors(context, d, options, listed, successors, error)
    type(c_ptr), intent(in) :: context
    type(c_array), intent(in) :: d
    type(c_solve_options), intent(inout) :: options
    integer(c_int32_t), intent(inout), target :: listed(:)
    integer(c_int32_t), intent(inout), target :: successors(..)
    type(c_error), intent(inout) :: error
    type(fk_device_array) :: trees
    type(c_error) :: download
    integer(c_int32_t), pointer :: next(:, :)
    integer :: graph

    options%predecessors = on_host(I32, successors)
    if (d%memory == DEVICE_MEMORY) then
      call make_like(trees, context, I32, shape(successors, c_size_t), error)
      if (error%status /= FK_OK) return
      options%predecessors = on_gpu(trees)
    end if
    error%status = c_solve(context, d, options, error)
    if (d%memory == DEVICE_MEMORY) then
      if (batch_ran(error)) call copy(DEVICE_TO_HOST, trees, start_of(successors), download)
      if (download%status /= FK_OK) error = download
      call fk_free(trees)
    end if
    if (.not. batch_ran(error) .or. d%rows == 0) return
    call c_f_pointer(start_of(successors), next, [d%cols**2, size(listed, kind=c_size_t)])
    do graph = 1, size(listed)
      next(:, graph) = merge(next(:, graph) + 1, 0, listed(graph) == FK_OK)
    end do
  end subroutine

  subroutine unpack_successors(packed, successors)
    integer(c_int32_t), intent(in) :: packed(:, :, :)
    integer(c_int32_t), intent(inout) :: successors(..)

    select rank (successors)
    rank (2); successors = packed(:, :, 1)
    rank (3); successors = packed
    end select
  end subroutine

  pure logical function batch_ran(error)
    type(c_error), intent(in) :: error

    batch_ran = error%status == FK_OK .or. fk_detail(error, DETAIL_GRAPH) >= 0
  end function

  ! C counts from 0 and sees the transposed matrix, so a message that names a place is made anew.
  subroutine reword_solve_failure(error)
    type(c_error), intent(inout) :: error
    character(160) :: line
    integer(c_int64_t) :: graph, i, j

    graph = position(error, DETAIL_GRAPH)
    i = position(error, DETAIL_COLUMN)
    j = position(error, DETAIL_ROW)
    if (i == 0) return
    if (error%status == FK_NEGATIVE_CYCLE) then
      write (line, '(*(g0))') 'graph ', graph, ': vertex ', i, ' is on a negative cycle'
    else if (error%status == FK_OVERFLOW) then
      write (line, '(*(g0))') 'graph ', graph, ': the distance from vertex ', i, ' to vertex ', j, ' overflows'
    else
      write (line, '(*(g0))') 'graph ', graph, ': the weight at (', i, ', ', j, ') is NaN or -infinity'
    end if
    call reword(error, line)
  end subroutine

  ! Lists the vertices from one to another, both included. path is empty if there is no way.
  subroutine fk_shortest_path(successors, from, to, path, stat, errmsg)
    integer(c_int32_t), intent(in) :: successors(:, :)
    integer, intent(in) :: from, to
    integer, allocatable, intent(out) :: path(:)
    include 'outcome_arguments.inc'
    integer :: n, length, vertex

    n = size(successors, 1)
    allocate (path(n))
    length = 0
    call require(size(successors, 2) == n, 'successors must be square', error)
    call require(min(from, to) >= 1 .and. max(from, to) <= n, 'from and to must lie between 1 and n', error)
    vertex = from
    do while (error%status == FK_OK)
      length = length + 1
      path(length) = vertex
      if (vertex == to) exit
      vertex = successors(vertex, to)
      if (vertex == 0 .and. length == 1) exit
      call require(vertex >= 1 .and. vertex <= n .and. length < n, 'the successors do not lead to the last vertex', error)
    end do
    if (error%status /= FK_OK .or. vertex /= to) length = 0
    path = path(:length)
    call finish(error, stat, errmsg)
  end subroutine

  pure integer(c_int32_t) function no_edge_i32(mold)
    integer(c_int32_t), intent(in) :: mold(..)

    no_edge_i32 = huge(mold)
  end function

  ! The infinities are made from their bits, because IEEE_VALUE raises overflow in some compilers.
  pure real(c_float) function no_edge_f32(mold)
    real(c_float), intent(in) :: mold(..)

    no_edge_f32 = transfer(int(z'7F800000', c_int32_t), real(0, kind(mold)))
  end function

  pure real(c_double) function no_edge_f64(mold)
    real(c_double), intent(in) :: mold(..)

    no_edge_f64 = transfer(int(z'7FF0000000000000', c_int64_t), real(0, kind(mold)))
  end function

