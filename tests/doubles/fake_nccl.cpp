// Stands in for libnccl.so.2 on the fake GPU. Messages are files in FAKE_NCCL_FOLDER. As in NCCL,
// calls only queue their work, which waits for ever for a rank that does not come.
//   FAKE_NCCL_FAILING  the rank on which a call fails, once in the job
//   FAKE_NCCL_CALLS    how many succeed before it; with -1 it is the first of all, and the other
//                      ranks never return from theirs
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "fake_stream.hpp"

namespace {

using gpugap::FakeStream;
using UniqueId = std::array<char, 128>;

constexpr int system_error = 2;

struct Comm {
  std::string id;
  int ranks, rank;
  std::map<int, int> sent, received;
  FakeStream* stream = nullptr;

  std::string file(int from, int to, int number) const {
    return std::string(std::getenv("FAKE_NCCL_FOLDER")) + "/" + id + "-" + std::to_string(from) +
           "-" + std::to_string(to) + "-" + std::to_string(number);
  }
};

int setting(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? -2 : std::stoi(text);
}

bool fails(const Comm& comm) {
  static int calls = 0;
  return comm.rank == setting("FAKE_NCCL_FAILING") && calls++ == setting("FAKE_NCCL_CALLS") &&
         std::filesystem::create_directory(std::string(std::getenv("FAKE_NCCL_FOLDER")) +
                                           "/failed");
}

std::size_t bytes_of(std::size_t count, int type) { return type == 7 ? 4 * count : count; }

void queue_send(Comm& comm, const void* from, std::size_t bytes, int peer, FakeStream* stream) {
  comm.stream = stream;
  stream->steps.emplace_back([=, file = comm.file(comm.rank, peer, comm.sent[peer]++)] {
    std::ofstream(file + "~").write(static_cast<const char*>(from), static_cast<long>(bytes));
    return std::rename((file + "~").c_str(), file.c_str()) == 0;
  });
}

/// Gives the message to `take`, once it is there.
template <class Take>
std::function<bool()> receipt(Comm& comm, std::size_t bytes, int peer, Take take) {
  return [=, file = comm.file(peer, comm.rank, comm.received[peer]++)] {
    std::vector<char> message(bytes);
    if (!std::ifstream(file).read(message.data(), static_cast<long>(bytes))) return false;
    take(message);
    return std::remove(file.c_str()) == 0;
  };
}

auto copy_to(void* to) {
  return [to](const std::vector<char>& message) {
    std::ranges::copy(message, static_cast<char*>(to));
  };
}

/// Of the open group. They follow all its sends.
std::vector<std::pair<FakeStream*, std::function<bool()>>> receipts;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter): the names are NCCL's.
extern "C" {
int ncclGetVersion(int* version) {
  *version = 22'809;
  return 0;
}
const char* ncclGetErrorString(int) { return "the fake NCCL fell over"; }
int ncclGetUniqueId(UniqueId* id) {
  static int made = 0;
  std::snprintf(id->data(), id->size(), "%d.%d", getpid(), made++);
  return 0;
}
int ncclCommInitRank(Comm** comm, int ranks, UniqueId id, int rank) {
  if (setting("FAKE_NCCL_CALLS") == -1) {
    while (rank != setting("FAKE_NCCL_FAILING")) pause();
    return system_error;
  }
  *comm = new Comm{id.data(), ranks, rank};
  return 0;
}
int ncclCommCount(const Comm* comm, int* ranks) {
  *ranks = comm->ranks;
  return 0;
}
int ncclCommAbort(Comm* comm) {
  if (comm->stream != nullptr) comm->stream->steps.clear();
  delete comm;
  return 0;
}
int ncclCommGetAsyncError(Comm*, int* status) { return *status = 0; }
int ncclGroupStart() { return 0; }
int ncclGroupEnd() {
  for (const auto& [stream, step] : receipts) stream->steps.push_back(step);
  receipts.clear();
  return 0;
}
int ncclSend(const void* from, std::size_t count, int type, int peer, Comm* comm,
             FakeStream* stream) {
  if (fails(*comm)) return system_error;
  queue_send(*comm, from, bytes_of(count, type), peer, stream);
  return 0;
}
int ncclRecv(void* to, std::size_t count, int type, int peer, Comm* comm, FakeStream* stream) {
  comm->stream = stream;
  receipts.emplace_back(stream, receipt(*comm, bytes_of(count, type), peer, copy_to(to)));
  return 0;
}
int ncclAllGather(const void* from, char* to, std::size_t count, int type, Comm* comm,
                  FakeStream* stream) {
  if (fails(*comm)) return system_error;
  const std::size_t bytes = bytes_of(count, type);
  for (int peer = 0; peer < comm->ranks; ++peer) queue_send(*comm, from, bytes, peer, stream);
  for (int peer = 0; peer < comm->ranks; ++peer)
    stream->steps.push_back(receipt(*comm, bytes, peer, copy_to(to + peer * bytes)));
  return 0;
}
int ncclAllReduce(const float* from, float* to, std::size_t count, int type, int, Comm* comm,
                  FakeStream* stream) {
  if (fails(*comm)) return system_error;
  const std::size_t bytes = bytes_of(count, type);
  for (int peer = 0; peer < comm->ranks; ++peer) queue_send(*comm, from, bytes, peer, stream);
  for (int peer = 0; peer < comm->ranks; ++peer) {
    stream->steps.push_back(receipt(*comm, bytes, peer, [=](const std::vector<char>& message) {
      const auto* values = reinterpret_cast<const float*>(message.data());
      for (std::size_t i = 0; i < count; ++i) to[i] = (peer == 0 ? 0 : to[i]) + values[i];
    }));
  }
  return 0;
}
}
// NOLINTEND(readability-identifier-naming,readability-named-parameter)
