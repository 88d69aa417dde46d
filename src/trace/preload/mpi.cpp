#include <numeric>

#include "preload/hook.hpp"

// Open MPI's Fortran layer goes straight to PMPI, and MPICH's through the C names, so both are
// hooked. Handles are only handed back to the library, so any MPI will do.
namespace gpugap::preload {
namespace {

/// The arguments of a call that has returned.
class Message {
 public:
  explicit Message(const Arguments& call)
      : call_(call),
        fortran_(call.symbol[0] == 'm'),
        large_(std::string_view(call.symbol).ends_with("_c")) {}

  /// Asking about the handles of a call that failed could end the program. Fortran's code for the
  /// error follows the `arguments` that C has.
  bool succeeded(Word result, std::size_t arguments) const {
    return (fortran_ ? call_.at<int>(arguments) : static_cast<int>(result)) == 0;
  }

  std::int64_t count(std::size_t i) const {
    if (large_) return static_cast<std::int64_t>(call_.words[i]);
    return fortran_ ? call_.at<int>(i) : call_.integer(i);
  }

  std::int64_t sum_of_counts(std::size_t i, std::int64_t ranks) const {
    const auto sum = [&](const auto* counts) {
      return std::accumulate(counts, counts + ranks, std::int64_t{0});
    };
    return large_ ? sum(call_.as<const std::int64_t*>(i)) : sum(call_.as<const int*>(i));
  }

  std::uint64_t bytes_of(std::int64_t items, std::size_t type) const {
    static constinit Symbol c("PMPI_Type_size");
    static constinit Symbol fortran("pmpi_type_size_");
    return items > 0 ? items * ask(fortran_ ? fortran : c, type) : 0;
  }

  /// 0 for an intercommunicator, whose counts refer to the remote group.
  std::int64_t ranks_of(std::size_t communicator) const {
    static constinit Symbol c_inter("PMPI_Comm_test_inter");
    static constinit Symbol fortran_inter("pmpi_comm_test_inter_");
    static constinit Symbol c("PMPI_Comm_size");
    static constinit Symbol fortran("pmpi_comm_size_");
    if (ask(fortran_ ? fortran_inter : c_inter, communicator) != 0) return 0;
    return ask(fortran_ ? fortran : c, communicator);
  }

 private:
  std::int64_t ask(Symbol& function, std::size_t handle) const {
    int answer = 0;
    int error = 0;
    const OwnCalls own;
    call_.ask<int(Word, int*, int*)>(function, call_.words[handle], &answer, &error);
    return answer == -1 ? 1 : std::max(answer, 0);  // Some Fortran's true is -1.
  }

  const Arguments& call_;
  bool fortran_;
  bool large_;
};

// By the position of a count, which its type follows, and the number of arguments.

template <std::size_t Count, std::size_t All>
Moved one_buffer(const Arguments& call, Word result) {
  const Message message(call);
  if (!message.succeeded(result, All)) return {};
  return {message.bytes_of(message.count(Count), Count + 1)};
}

template <std::size_t Count, std::size_t All>
Moved reduced(const Arguments& call, Word result) {
  Moved moved = one_buffer<Count, All>(call, result);
  if (moved.bytes > 0) moved.ranks = Message(call).ranks_of(Count + 3);
  return moved;
}

/// What is received, since with MPI_IN_PLACE the arguments for sending mean nothing.
template <std::size_t Count, std::size_t All>
Moved from_each_rank(const Arguments& call, Word result) {
  const Message message(call);
  if (!message.succeeded(result, All)) return {};
  const std::int64_t ranks = message.ranks_of(Count + 2);
  return {message.bytes_of(message.count(Count) * ranks, Count + 1), ranks};
}

template <std::size_t Counts, std::size_t All>
Moved varied_by_rank(const Arguments& call, Word result) {
  const Message message(call);
  if (!message.succeeded(result, All)) return {};
  const std::int64_t ranks = message.ranks_of(Counts + 3);
  return {message.bytes_of(message.sum_of_counts(Counts, ranks), Counts + 2), ranks};
}

constexpr Treatment exchange{Family::mpi, Group::mpi};
constexpr Treatment setup{Family::mpi, Group::mpi, Use::setup};
constexpr Treatment file{Family::mpi, Group::io};
template <auto Bytes, Group group = Group::mpi>
constexpr Treatment sized{.family = Family::mpi, .group = group, .moved = Bytes};

}  // namespace

#define MPI_AS(Name, name, treatment)                        \
  GPUGAP_HOOK(16, MPI_##Name, treatment)                     \
  GPUGAP_HOOK_AS(16, mpi_##name##_, "MPI_" #Name, treatment) \
  GPUGAP_HOOK_AS(16, mpi_##name##_f08_, "MPI_" #Name, treatment)
#define MPI_CALL(Name, name) MPI_AS(Name, name, exchange)
// A call that takes a buffer has a variant with large counts, and another name in MPICH's mpi_f08.
#define MPI_BUFFER(Name, name, treatment)                     \
  MPI_AS(Name, name, treatment)                               \
  GPUGAP_HOOK_AS(16, MPI_##Name##_c, "MPI_" #Name, treatment) \
  GPUGAP_HOOK_AS(16, mpi_##name##_f08ts_, "MPI_" #Name, treatment)
#define MPI_DATA(Name, name) MPI_BUFFER(Name, name, exchange)
// NOLINTNEXTLINE(bugprone-macro-parentheses): those are a template and its argument.
#define MPI_SIZED(Name, name, bytes, count, all) MPI_BUFFER(Name, name, (sized<bytes<count, all>>))
// With its non-blocking variant, which also takes a request.
#define MPI_PAIR(Name, name) MPI_DATA(Name, name) MPI_DATA(I##name, i##name)
#define MPI_SIZED_PAIR(Name, name, bytes, count, all) \
  MPI_SIZED(Name, name, bytes, count, all) MPI_SIZED(I##name, i##name, bytes, count, (all) + 1)
#define MPI_FILE(name) MPI_BUFFER(File_##name, file_##name, file)
#define MPI_FILE_DATA(name, count, all) \
  MPI_BUFFER(File_##name, file_##name, (sized<one_buffer<count, all>, Group::io>))
// clang-format off
#define MPI_FILE_ACCESS(verb)                                                                \
  MPI_FILE_DATA(verb, 2, 5) MPI_FILE_DATA(verb##_all, 2, 5) MPI_FILE_DATA(i##verb, 2, 5)     \
  MPI_FILE_DATA(verb##_shared, 2, 5) MPI_FILE_DATA(verb##_ordered, 2, 5)                     \
  MPI_FILE_DATA(verb##_at, 3, 6) MPI_FILE_DATA(verb##_at_all, 3, 6)                          \
  MPI_FILE_DATA(i##verb##_at, 3, 6) MPI_FILE_DATA(i##verb##_all, 2, 5)                       \
  MPI_FILE_DATA(i##verb##_at_all, 3, 6) MPI_FILE_DATA(verb##_all_begin, 2, 4)                \
  MPI_FILE(verb##_all_end)
#define MPI_WINDOW(name) MPI_CALL(Win_##name, win_##name)

MPI_AS(Init, init, setup) MPI_AS(Init_thread, init_thread, setup) MPI_AS(Finalize, finalize, setup)

MPI_SIZED_PAIR(Send, send, one_buffer, 1, 6) MPI_SIZED_PAIR(Ssend, ssend, one_buffer, 1, 6)
MPI_SIZED_PAIR(Bsend, bsend, one_buffer, 1, 6) MPI_SIZED_PAIR(Rsend, rsend, one_buffer, 1, 6)
MPI_SIZED(Sendrecv, sendrecv, one_buffer, 1, 12) MPI_SIZED(Isendrecv, isendrecv, one_buffer, 1, 12)
MPI_SIZED(Sendrecv_replace, sendrecv_replace, one_buffer, 1, 9)
MPI_PAIR(Recv, recv) MPI_PAIR(Mrecv, mrecv)
MPI_CALL(Probe, probe) MPI_CALL(Iprobe, iprobe) MPI_CALL(Mprobe, mprobe) MPI_CALL(Improbe, improbe)
MPI_CALL(Start, start) MPI_CALL(Startall, startall)
MPI_CALL(Wait, wait) MPI_CALL(Waitall, waitall) MPI_CALL(Waitany, waitany)
MPI_CALL(Waitsome, waitsome) MPI_CALL(Test, test) MPI_CALL(Testall, testall)
MPI_CALL(Testany, testany) MPI_CALL(Testsome, testsome)

MPI_CALL(Barrier, barrier) MPI_CALL(Ibarrier, ibarrier)
MPI_SIZED_PAIR(Bcast, bcast, one_buffer, 1, 5) MPI_SIZED_PAIR(Reduce, reduce, one_buffer, 2, 7)
MPI_SIZED_PAIR(Allreduce, allreduce, reduced, 2, 6)
MPI_SIZED_PAIR(Scan, scan, one_buffer, 2, 6) MPI_SIZED_PAIR(Exscan, exscan, one_buffer, 2, 6)
MPI_SIZED_PAIR(Allgather, allgather, from_each_rank, 4, 7)
MPI_SIZED_PAIR(Alltoall, alltoall, from_each_rank, 4, 7)
MPI_SIZED_PAIR(Allgatherv, allgatherv, varied_by_rank, 4, 8)
MPI_SIZED_PAIR(Alltoallv, alltoallv, varied_by_rank, 5, 9) MPI_PAIR(Alltoallw, alltoallw)
MPI_PAIR(Reduce_scatter, reduce_scatter) MPI_PAIR(Reduce_scatter_block, reduce_scatter_block)
MPI_PAIR(Gather, gather) MPI_PAIR(Gatherv, gatherv)
MPI_PAIR(Scatter, scatter) MPI_PAIR(Scatterv, scatterv)
MPI_PAIR(Neighbor_alltoall, neighbor_alltoall) MPI_PAIR(Neighbor_alltoallv, neighbor_alltoallv)
MPI_PAIR(Neighbor_alltoallw, neighbor_alltoallw) MPI_PAIR(Neighbor_allgather, neighbor_allgather)
MPI_PAIR(Neighbor_allgatherv, neighbor_allgatherv)

MPI_SIZED(Put, put, one_buffer, 1, 8) MPI_SIZED(Rput, rput, one_buffer, 1, 9)
MPI_SIZED(Get, get, one_buffer, 1, 8) MPI_SIZED(Rget, rget, one_buffer, 1, 9)
MPI_SIZED(Accumulate, accumulate, one_buffer, 1, 9)
MPI_SIZED(Raccumulate, raccumulate, one_buffer, 1, 10)
MPI_DATA(Get_accumulate, get_accumulate) MPI_DATA(Rget_accumulate, rget_accumulate)
MPI_DATA(Fetch_and_op, fetch_and_op) MPI_DATA(Compare_and_swap, compare_and_swap)
MPI_WINDOW(fence) MPI_WINDOW(lock) MPI_WINDOW(unlock) MPI_WINDOW(lock_all) MPI_WINDOW(unlock_all)
MPI_WINDOW(flush) MPI_WINDOW(flush_all) MPI_WINDOW(flush_local) MPI_WINDOW(flush_local_all)
MPI_WINDOW(post) MPI_WINDOW(start) MPI_WINDOW(complete) MPI_WINDOW(wait) MPI_WINDOW(test)
MPI_WINDOW(sync) MPI_WINDOW(free) MPI_DATA(Win_create, win_create)
MPI_DATA(Win_allocate, win_allocate) MPI_DATA(Win_allocate_shared, win_allocate_shared)

MPI_FILE(open) MPI_FILE(close) MPI_FILE(sync) MPI_FILE(set_view) MPI_FILE(set_size)
MPI_FILE_ACCESS(read) MPI_FILE_ACCESS(write)

MPI_CALL(Comm_dup, comm_dup) MPI_CALL(Comm_split, comm_split) MPI_CALL(Comm_create, comm_create)
MPI_CALL(Comm_split_type, comm_split_type) MPI_CALL(Cart_create, cart_create)
MPI_CALL(Dist_graph_create_adjacent, dist_graph_create_adjacent)
// clang-format on

}  // namespace gpugap::preload
