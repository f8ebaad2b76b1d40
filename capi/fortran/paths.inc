  subroutine solve_i32(d, successors, statuses, context, stat, errmsg, ran_on)
    integer(c_int32_t) :: d(..)
    integer, parameter :: ELEMENT = I32
    include 'solve_body.inc'
  end subroutine

  subroutine solve_f32(d, successors, statuses, context, stat, errmsg, ran_on)
    real(c_float) :: d(..)
    integer, parameter :: ELEMENT = F32
    include 'solve_body.inc'
  end subroutine

  subroutine solve_f64(d, successors, statuses, context, stat, errmsg, ran_on)
    real(c_double) :: d(..)
    integer, parameter :: ELEMENT = F64
    include 'solve_body.inc'
  end subroutine

  ! The successors and statuses are host arrays. After a failure other than FK_INVALID_INPUT, that
  ! graph's distances are unspecified.
  subroutine solve_on_device(d, successors, statuses, stat, errmsg)
    type(fk_device_array), intent(inout) :: d
    integer(c_int32_t), intent(inout), contiguous, optional, target :: successors(..)
    integer, intent(out), optional :: statuses(:)
    include 'outcome_arguments.inc'

    call require_uploaded(d, error)
    call require(any(d%element == [I32, F32, F64]), 'weights must be 32-bit integers or reals', error)
    if (error%status == FK_OK) then
      call solve_at(d%element, d%context, .true., d%extents, d%start, successors, statuses, error)
    else if (present(statuses)) then
      statuses = error%status
    end if
    call finish(error, stat, errmsg)
  end subroutine

  ! C sees the graph with every arc reversed. That has the same distances, and its predecessors
  ! are this graph's successors.
  subroutine solve_at(element, context, on_device, extents, d, successors, statuses, error)
    integer, intent(in) :: element
    type(c_ptr), intent(in) :: context, d
    logical, intent(in) :: on_device
    integer(c_size_t), intent(in) :: extents(:)
    integer(c_int32_t), intent(inout), optional, target :: successors(..)
    integer, intent(out), optional :: statuses(:)
    type(c_error), intent(inout) :: error
    integer(c_int32_t), allocatable, target :: listed(:)
    integer(c_int32_t), pointer :: trees(:, :)
    integer(c_size_t) :: graphs, graph
    type(c_ptr) :: next

    graphs = product(extents(3:))
    next = c_null_ptr
    call require(size(extents) == 2 .or. size(extents) == 3, 'd must have rank 2, or 3 for a batch', error)
    if (error%status == FK_OK) call require(extents(1) == extents(2), 'd must be square', error)
    if (present(statuses)) call require(size(statuses) == graphs, 'statuses must have one element for each graph', error)
    if (present(successors)) then
      call require(same_shape(shape(successors, c_size_t), extents), 'successors must have the shape of d', error)
      next = start_of(successors)
    end if

    if (error%status == FK_OK) then
      allocate (listed(graphs))
      if (on_device) then
        call call_device_solve(element, context, graphs, extents(1), d, next, start_of(listed), error)
      else
        call call_host_solve(element, context, graphs, extents(1), d, next, start_of(listed), error)
      end if
    end if
    if (.not. batch_ran(error)) then
      if (present(statuses)) statuses = error%status
      return
    end if

    if (present(statuses)) statuses = listed
    if (.not. c_associated(next)) return
    call c_f_pointer(next, trees, [product(extents(:2)), graphs])
    do graph = 1, graphs
      trees(:, graph) = trees(:, graph) + 1
      if (listed(graph) /= FK_OK) trees(:, graph) = 0
    end do
  end subroutine

  pure logical function batch_ran(error)
    type(c_error), intent(in) :: error

    batch_ran = error%status == FK_OK .or. fk_detail(error, DETAIL_GRAPH) >= 0
  end function

  subroutine call_host_solve(element, context, graphs, n, d, next, listed, error)
    integer, intent(in) :: element
    type(c_ptr), intent(in) :: context, d, next, listed
    integer(c_size_t), intent(in) :: graphs, n
    type(c_error), intent(inout) :: error

    select case (element)
    case (I32); error%status = fk_floyd_warshall_batch_i32(context, graphs, n, d, next, listed, error)
    case (F32); error%status = fk_floyd_warshall_batch_f32(context, graphs, n, d, next, listed, error)
    case (F64); error%status = fk_floyd_warshall_batch_f64(context, graphs, n, d, next, listed, error)
    end select
  end subroutine

  ! d is on the device; next and listed are on the host.
  subroutine call_device_solve(element, context, graphs, n, d, next, listed, error)
    integer, intent(in) :: element
    type(c_ptr), intent(in) :: context, d, next, listed
    integer(c_size_t), intent(in) :: graphs, n
    type(c_error), intent(inout) :: error
    type(fk_device_array) :: trees, statuses
    type(c_error) :: download
    procedure(c_cuda_solve), pointer :: c_function

    select case (element)
    case (I32); c_function => fk_cuda_floyd_warshall_batch_i32
    case (F32); c_function => fk_cuda_floyd_warshall_batch_f32
    case default; c_function => fk_cuda_floyd_warshall_batch_f64
    end select
    call make_like(statuses, context, I32, [graphs], error)
    if (c_associated(next)) call make_like(trees, context, I32, [n, n, graphs], error)
    if (error%status == FK_OK) then
      error%status = c_function(context, c_null_ptr, graphs, n, d, trees%start, statuses%start, error)
    end if
    if (batch_ran(error)) then
      call copy(DEVICE_TO_HOST, statuses, listed, download)
      if (c_associated(next)) call copy(DEVICE_TO_HOST, trees, next, download)
      if (download%status /= FK_OK) error = download
    end if
    call fk_free(trees)
    call fk_free(statuses)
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

