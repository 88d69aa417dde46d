#include "sources/nsight/events.hpp"

#include "results/facts.hpp"
#include "sampler/name_patterns.hpp"

namespace gpugap::nsight {
namespace {

using namespace profiles;

/// Memoises `make` over the export's strings, to save repeated queries.
template <class Make>
auto cached(Database& database, Make make) {
  using Made = decltype(make(std::string()));
  return [&database, make,
          known = std::unordered_map<std::int64_t, Made>()](std::int64_t id) mutable -> Made {
    constexpr std::size_t most_kept = 1U << 16U;
    if (const auto found = known.find(id); found != known.end()) return found->second;
    if (known.size() == most_kept) known.clear();
    return known[id] = make(database.string(id));
  };
}

/// By ENUM_CUDA_MEM_KIND, or else by what the direction says.
std::string memory_of(const Rows& copy, int column, bool is_on_host) {
  constexpr std::array kinds{pageable_host_memory, "pinned",      device_memory, device_memory,
                             device_memory,        device_memory, device_memory};
  const std::int64_t kind = copy.has(column) ? copy[column] : -1;
  const bool is_known = kind >= 0 && kind < std::ssize(kinds) && (kind < 2) == is_on_host;
  return is_known ? kinds.at(kind) : (is_on_host ? "host" : device_memory);
}

class EventReader {
 public:
  EventReader(Database& database, EventLog& log) : database_(database), log_(log) {}

  void read_kernels();
  double read_copies();
  void read_work_of(const std::string& table, WorkKind kind);
  void read_calls(const std::string& table, const char* name_column, EventKind kind);
  void read_system_calls();
  void read_ranges();

 private:
  static constexpr std::string_view of_work = "start end deviceId correlationId globalPid? ";

  Event work_in(const Rows& row, WorkKind kind);
  Event call_in(const Rows& row, EventKind kind, Id name);

  Database& database_;
  EventLog& log_;
};

Event EventReader::work_in(const Rows& row, WorkKind kind) {
  return {.time = {row[0], row[1]},
          .correlation = row[3],
          .work = {.kind = kind},
          .process = log_.process_number(process_in(row[4]))};
}

/// Its columns begin with start, end and globalTid.
Event EventReader::call_in(const Rows& row, EventKind kind, Id name) {
  Event event = event_in_thread(log_, row[2]);
  event.time = {row[0], row[1]};
  event.kind = kind;
  event.name = name;
  return event;
}

void EventReader::read_kernels() {
  auto name_of =
      cached(database_, [&](const std::string& name) { return log_.number_of_kernel(name); });
  for (Rows row = database_.rows(
           "CUPTI_ACTIVITY_KIND_KERNEL",
           std::string(of_work) +
               "demangledName mangledName? gridX? gridY? gridZ? blockX? blockY? blockZ? "
               "registersPerThread? staticSharedMemory? dynamicSharedMemory?");
       row.next();) {
    Event event = work_in(row, WorkKind::kernel);
    event.work.name = name_of(row[row.has(6) ? 6 : 5]);
    // A symbol that cannot be demangled here may have been there.
    if (log_.text(event.work.name).starts_with("_Z")) event.work.name = name_of(row[5]);
    const auto bytes = [&](int column) {
      return std::clamp<std::int64_t>(row[column], 0, INT32_MAX);
    };
    event.work.shape = log_.number_of(LaunchShape{
        {row[7], row[8], row[9]}, {row[10], row[11], row[12]}, row[13], bytes(14) + bytes(15)});
    log_.add_work(event, row[2]);
  }
}

double EventReader::read_copies() {
  // By ENUM_CUDA_MEMCPY_OPER and ENUM_CUDA_UNIF_MEM_MIGRATION.
  enum Direction : std::uint8_t {
    to_device = 1,
    to_host,
    to_array,
    from_array,
    in_host = 9,
    migration = 11
  };
  constexpr std::int64_t by_the_user = 1;
  double migrated_bytes = 0;
  for (Rows row = database_.rows(
           "CUPTI_ACTIVITY_KIND_MEMCPY",
           std::string(of_work) + "bytes copyKind srcKind? dstKind? migrationCause?");
       row.next();) {
    const std::int64_t way = row[6];
    if (way >= migration) {  // Its time is within the kernels'.
      migrated_bytes +=
          row[9] == by_the_user ? 0 : static_cast<double>(std::max<std::int64_t>(row[5], 0));
      continue;
    }
    Event event = work_in(row, WorkKind::copy);
    event.bytes = row[5];
    event.work.name = log_.number_of(
        memory_of(row, 7, way == to_device || way == to_array || way == in_host) + " to " +
        memory_of(row, 8, way == to_host || way == from_array || way == in_host));
    log_.add_work(event, row[2]);
  }
  return migrated_bytes;
}

void EventReader::read_work_of(const std::string& table, WorkKind kind) {
  for (Rows row = database_.rows(table, std::string(of_work) + "bytes?"); row.next();) {
    Event event = work_in(row, kind);
    event.bytes = row[5];
    log_.add_work(event, row[2]);
  }
}

void EventReader::read_calls(const std::string& table, const char* name_column, EventKind kind) {
  auto name_of = cached(database_, [&](const std::string& name) { return log_.number_of(name); });
  Event last;
  for (Rows row = database_.rows(
           table, std::string("start end globalTid correlationId? size? ") + name_column);
       row.next();) {
    Event event = call_in(row, kind, name_of(row[5]));
    event.correlation = row[3];
    event.bytes = row[4];
    // A call of MPI has a row for each of its requests.
    if (kind != EventKind::mpi || event.time != last.time || event.thread != last.thread)
      log_.add(event);
    last = event;
  }
}

void EventReader::read_system_calls() {
  using Known = std::optional<std::pair<EventKind, Id>>;
  auto kind_of = cached(database_, [&](const std::string& name) -> Known {
    if (sampler::matches(
            name,
            "read write pread* pwrite* readv writev fread* fwrite* fgets* fputs* fflush* "
            "fopen* fclose open open64 openat* fsync fdatasync"))
      return std::pair(EventKind::file, log_.number_of(name));
    if (sampler::matches(name,
                         "*poll *select epoll_*wait *sleep futex wait* sem_*wait pthread_join "
                         "pthread_cond_*wait pthread_barrier_wait recv* accept* system"))
      return std::pair(EventKind::wait, log_.number_of(name));
    return std::nullopt;
  });
  for (Rows row = database_.rows("OSRT_API", "start end globalTid nameId"); row.next();) {
    if (const Known known = kind_of(row[3])) log_.add(call_in(row, known->first, known->second));
  }
}

void EventReader::read_ranges() {
  constexpr std::int64_t push_and_pop = 59;
  constexpr std::int64_t start_and_end = 60;
  for (Rows row = database_.rows("NVTX_EVENTS", "start end globalTid eventType text textId?");
       row.next();) {
    if (!row.has(1) || (row[3] != push_and_pop && row[3] != start_and_end)) continue;
    std::string name = row.has(4) ? std::string(row.text(4)) : database_.string(row[5]);
    if (name.empty()) continue;
    if (name.starts_with("MPI_") && !contains(name, " ")) {  // As older releases record them.
      log_.add(call_in(row, EventKind::mpi, log_.number_of(name)));
      continue;
    }
    // PyTorch's emit_nvtx() numbers each call of an operator.
    name.resize(std::min({name.find(", seq = "), name.find(", op_id = "), name.size()}));
    log_.add(call_in(row, row[3] == push_and_pop ? EventKind::range : EventKind::loose_range,
                     log_.number_of_range(name)));
  }
}

}  // namespace

Event event_in_thread(EventLog& log, std::int64_t global_id) {
  return log.event_of(process_in(global_id), global_id, is_main_thread(global_id));
}

double read_events(Database& database, EventLog& log) {
  EventReader reader(database, log);
  reader.read_kernels();
  const double migrated_bytes = reader.read_copies();
  reader.read_work_of("CUPTI_ACTIVITY_KIND_MEMSET", WorkKind::fill);
  reader.read_work_of("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", WorkKind::graph);
  reader.read_calls("CUPTI_ACTIVITY_KIND_RUNTIME", "nameId", EventKind::api);
  reader.read_calls("PROFILER_OVERHEAD", "nameId", EventKind::profiling);
  for (const char* kind : {"P2P", "COLLECTIVES", "START_WAIT", "RMA", "OTHER"})
    reader.read_calls(std::string("MPI_") + kind + "_EVENTS", "textId", EventKind::mpi);
  reader.read_system_calls();
  reader.read_ranges();
  return migrated_bytes;
}

}  // namespace gpugap::nsight
