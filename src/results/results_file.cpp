#include "results/results_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "results/routine_tree.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

// The field lists below serve both the writer and the reader, so the two cannot drift apart.

template <class R, class Field>
void run_attributes(R& run, const Field& field) {
  field("id", run.id);
  field("name", run.name);
  field("note", run.note);
  field("source", run.source);
  field("program", run.program);
  field("version", run.version);
  field("device", run.device);
  field("status", run.status);
  field("reason", run.reason);
  field("nodes", run.nodes);
  field("ranks", run.ranks);
  field("threads", run.threads);
  field("cores", run.cores);
  field("gpus", run.gpus);
  field("wall_s", run.wall_s);
  field("setup_s", run.setup_s);
  field("breakdown_s", run.breakdown_s);
  field("resolution_s", run.resolution_s);
  field("verified", run.verified);
  field("answer", run.answer);
  field("remedy_of", run.remedy.of);
  field("remedy_after", run.remedy.after);
  field("remedy_finding", run.remedy.finding);
  field("remedy_text", run.remedy.text);
  field("remedy_kept", run.remedy.kept);
  field("alters_answer", run.remedy.alters_answer);
  field("work_keys", run.work_keys);
  field("swept_keys", run.swept_keys);
}

template <class Column>
void columns(const Routine& /*type*/, const Column& column) {
  column("name", &Routine::name);
  column("kind", &Routine::kind);
  column("parent", &Routine::parent);
  column("role", &Routine::role);
  column("calls", &Routine::calls);
  column("wall_s", &Routine::wall_s);
  column("cpu_s", &Routine::cpu_s);
  column("gpu_s", &Routine::gpu_s);
  column("gpu_calls", &Routine::gpu_calls);
  column("place", &Routine::place);
  column("rest_s", &Routine::rest_s);
}

template <class Column>
void columns(const Binding& /*type*/, const Column& column) {
  column("host", &Binding::host);
  column("cpus", &Binding::cpus);
  column("cores", &Binding::cores);
  column("numa_node", &Binding::numa_node);
  column("gpu_name", &Binding::gpu_name);
  column("gpu_uuid", &Binding::gpu_uuid);
}

template <class Column>
void columns(const CallPath& /*type*/, const Column& column) {
  column("name", &CallPath::name);
  column("depth", &CallPath::depth);
  column("seconds", &CallPath::seconds);
}

template <class Column>
void columns(const TimeSlice& /*type*/, const Column& column) {
  column("length_s", &TimeSlice::length_s);
  column("gpu_s", &TimeSlice::gpu_s);
  column("host_s", &TimeSlice::host_s);
  column("library_s", &TimeSlice::library_s);
  column("cuda_s", &TimeSlice::cuda_s);
  column("mpi_s", &TimeSlice::mpi_s);
  column("io_s", &TimeSlice::io_s);
  column("setup_s", &TimeSlice::setup_s);
}

template <class R, class Field>
void rank_tables(R& run, const Field& field) {
  field("wall_s", run.by_rank.wall_s);
  field("gpu_s", run.by_rank.gpu_s);
  field("calls", run.by_rank.calls);
}

template <class T>
concept Optional = requires(T value) {
  value.has_value();
};

template <class T>
auto to_stored(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (Optional<T>) {
    return value ? static_cast<double>(*value) : std::numeric_limits<double>::quiet_NaN();
  } else {
    return value;
  }
}

// What stands for a value from a later release: whichever lets the least be concluded.
constexpr Kind stand_in(Kind /*type*/) { return Kind::other; }
constexpr Role stand_in(Role /*type*/) { return Role::total; }
constexpr Place stand_in(Place /*type*/) { return Place::unknown; }
constexpr Status stand_in(Status /*type*/) { return Status::incomplete; }
constexpr Device stand_in(Device /*type*/) { return Device::cpu; }

void pass_over(Run& run, const std::string& what) {
  constexpr std::size_t most_notes = 8;
  if (run.passed_over.size() < most_notes && std::ranges::count(run.passed_over, what) == 0)
    run.passed_over.push_back(what);
}

template <class T, class Stored>
T from_stored(const Stored& stored, const char* name, Run& run) {
  if constexpr (std::is_enum_v<T>) {
    const auto names = names_of(T{});
    const auto found = std::find(names.begin(), names.end(), stored);
    if (found != names.end()) return static_cast<T>(found - names.begin());
    pass_over(run, fmt::format("the {} '{}'", name, stored));
    return stand_in(T{});
  } else if constexpr (Optional<T>) {
    if (!(std::abs(stored) < 9e18)) return std::nullopt;
    return static_cast<typename T::value_type>(stored);
  } else {
    return stored;
  }
}

template <class Row>
void write_table(const Hdf5Group& group, const std::vector<Row>& rows) {
  columns(Row{}, [&]<class T>(const char* name, T Row::*member) {
    std::vector<decltype(to_stored(T{}))> column(rows.size());
    std::ranges::transform(rows, column.begin(), to_stored<T>, member);
    group.write(name, column);
  });
}

template <class Row>
std::vector<Row> read_table(const Hdf5Group& group, Run& run, const Names& read_apart = {}) {
  Names unread = group.children();
  for (const std::string& name : read_apart) std::erase(unread, name);
  std::optional<std::vector<Row>> rows;
  columns(Row{}, [&]<class T>(const char* name, T Row::*member) {
    std::erase(unread, name);
    const auto column = [&] {
      if constexpr (Optional<T> || std::is_same_v<T, double>) {
        return group.read_numbers(name);
      } else {
        return group.read_texts(name);
      }
    }();
    if (!rows) rows.emplace(column.size());
    if (column.size() != rows->size()) {
      throw FormatError(fmt::format("the column {} has the wrong length", name));
    }
    for (std::size_t i = 0; i < column.size(); ++i)
      (*rows)[i].*member = from_stored<T>(column[i], name, run);
  });
  for (const std::string& name : unread) pass_over(run, "the column " + name);
  return std::move(*rows);
}

void write_values(const Hdf5Group& group, const Parameters& values) {
  for (const auto& [key, value] : values) group.set_attribute(key, value);
}

template <About about>
Details<about> read_details(const Hdf5Group& group) {
  Details<about> details;
  details.annotate(group.attributes());
  return details;
}

void write_routines(const Hdf5Group& group, const std::vector<Routine>& routines) {
  write_table(group, routines);
  if (std::ranges::any_of(routines, [](const Routine& routine) { return !routine.path.empty(); })) {
    Names keys(routines.size());
    std::ranges::transform(routines, keys.begin(), &Routine::key);
    group.write("key", keys);
  }
  std::optional<Hdf5Group> details;
  for (std::size_t row = 0; row < routines.size(); ++row) {
    if (routines[row].details.by_name().empty()) continue;
    if (!details) details = group.create("details");
    write_values(details->create(std::to_string(row)), routines[row].details.by_name());
  }
}

std::vector<Routine> read_routines(const Hdf5Group& group, Run& run) {
  std::vector<Routine> routines = read_table<Routine>(group, run, {"key", "details"});
  if (std::ranges::count(group.children(), "key") > 0) {
    const Names keys = group.read_texts("key");
    if (keys.size() != routines.size()) throw FormatError("the column key has the wrong length");
    for (std::size_t row = 0; row < keys.size(); ++row) {
      if (keys[row] != routines[row].name) routines[row].path = keys[row];
    }
  }
  if (std::ranges::count(group.children(), "details") == 0) return routines;
  const Hdf5Group details = group.open("details");
  for (const std::string& name : details.children()) {
    const std::int64_t row = parse_integer(name).value_or(-1);
    if (row < 0 || row >= std::ssize(routines))
      throw FormatError("routines/details/" + name + " is not the row of a routine");
    routines[row].details = read_details<About::routine>(details.open(name));
  }
  return routines;
}

void write_run(const Hdf5Group& group, const Run& run) {
  run_attributes(run, [&]<class T>(const char* name, const T& value) {
    if constexpr (Optional<T>) {
      if (value) group.set_attribute(name, *value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      if (!value.empty()) group.set_attribute(name, value);
    } else {
      group.set_attribute(name, to_stored(value));
    }
  });
  write_values(group.create("parameters"), run.parameters);
  write_values(group.create("details"), run.details.by_name());
  write_values(group.create("remedy_changes"), run.remedy.changes);
  group.write("samples_s", run.samples_s);
  group.write("iterations_s", run.iterations_s);
  write_routines(group.create("routines"), run.routines);
  write_table(group.create("ranks"), run.bindings);
  if (!run.overview.slices.empty()) {
    write_table(group.create("call_paths"), run.overview.paths);
    write_table(group.create("timeline"), run.overview.slices);
  }
  const Hdf5Group by_rank = group.create("by_rank");
  rank_tables(run, [&](const char* name, const auto& table) {
    by_rank.write(name, table, run.bindings.size());
  });
}

Run read_run(const Hdf5Group& group) {
  Run run;
  const Parameters attributes = group.attributes();
  run_attributes(run, [&]<class T>(const char* name, T& value) {
    const auto stored = [&]<class Stored>(const Stored& /*type*/) {
      auto found = attributes.find_as<Stored>(name);
      if (!found && (std::is_enum_v<T> || attributes.contains(name))) {
        throw FormatError(fmt::format("the attribute {} is absent or mistyped", name));
      }
      return found;
    };
    if constexpr (Optional<T>) {
      value = stored(typename T::value_type{});
    } else if (const auto found = stored(to_stored(value))) {
      value = from_stored<T>(*found, name, run);
    }
  });
  if (!run.passed_over.empty()) {
    run.status = Status::incomplete;
    run.reason = "this gpugap does not know " + join(run.passed_over, " or ");
  }
  run.parameters = group.open("parameters").attributes();
  run.details = read_details<About::run>(group.open("details"));
  run.remedy.changes = group.open("remedy_changes").attributes();
  run.samples_s = group.read_numbers("samples_s");
  run.iterations_s = group.read_numbers("iterations_s");
  run.routines = read_routines(group.open("routines"), run);
  run.bindings = read_table<Binding>(group.open("ranks"), run);
  if (std::ranges::count(group.children(), "timeline") > 0) {
    run.overview = {read_table<CallPath>(group.open("call_paths"), run),
                    read_table<TimeSlice>(group.open("timeline"), run)};
  }
  const Hdf5Group by_rank = group.open("by_rank");
  rank_tables(run, [&](const char* name, auto& table) {
    table = by_rank.read_numbers(name);
    if (table.size() != run.bindings.size() * run.routines.size()) {
      throw FormatError(fmt::format("by_rank/{} is not ranks by routines", name));
    }
  });
  check_routine_tree(run);
  return run;
}

}  // namespace

ResultsImage::ResultsImage(const Parameters& job)
    : root_(Hdf5Group::create_root()), job_(root_.create("job")), runs_(root_.create("runs")) {
  root_.set_attribute("format_version", format_version);
  write_values(job_, job);
}

void ResultsImage::catch_up(const Runs& runs) {
  for (; run_count_ < runs.size(); ++run_count_)
    write_run(runs_.create(fmt::format("{:06}", run_count_)), runs[run_count_]);
}

std::string encode_results(const Results& results) {
  ResultsImage image(results.job);
  image.catch_up(results.runs);
  return image.bytes();
}

Results decode_results(std::string_view image, const std::string& file_name) {
  std::string where = file_name;
  try {
    const Hdf5Group root = Hdf5Group::open_root(image);
    const auto version = root.attributes().find_as<std::int64_t>("format_version");
    if (!version) {
      throw FormatError("is HDF5, but not a gpugap results file: it has no format_version");
    }
    if (*version != format_version) {
      throw FormatError(fmt::format("has format version {}, and this gpugap reads version {}",
                                    *version, format_version));
    }
    Results results{.job = root.open("job").attributes()};
    const Hdf5Group runs = root.open("runs");
    for (const auto& name : runs.children()) {
      where = fmt::format("{}: runs/{}", file_name, name);
      results.runs.push_back(read_run(runs.open(name)));
    }
    return results;
  } catch (const FormatError& error) {
    throw InputError(fmt::format("{}: {}", where, error.what()));
  }
}

}  // namespace gpugap
