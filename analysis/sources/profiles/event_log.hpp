#pragma once

#include <set>
#include <unordered_map>

#include "sources/profiles/cuda_names.hpp"
#include "sources/profiles/event.hpp"
#include "sources/profiles/external_sort.hpp"
#include "sources/profiles/launch_shape.hpp"

namespace gpugap::profiles {

/// What is known of a process before its events are gone through in order.
struct Process {
  struct Thread {
    bool is_main = false;
    std::int64_t calls = 0;  ///< Operators, and calls that give the GPU work.
  };

  std::int64_t id = 0;
  std::vector<Thread> threads;
  std::set<std::int64_t> gpus;
  Interval seen{INT64_MAX, INT64_MIN};
  Time first_call = INT64_MAX;
  Time first_work = INT64_MAX;
  Time last_work = INT64_MIN;          ///< Its end.
  Time first_setup = INT64_MAX;        ///< Or allocation.
  Time first_of_repeated = INT64_MAX;  ///< The first launch of work that came again.
  std::int64_t events = 0;
  std::int64_t samples = 0;
  std::int64_t launch_calls = 0;
  std::int64_t unloads = 0;
  bool has_fft_kernels = false;
  bool has_mpi = false;

  /// The thread that the others work for.
  std::uint16_t lead() const;
};

/// A profile's events, which may come in any order. Its calls throw FormatError past a limit.
class EventLog {
 public:
  struct InTime {
    Event event;
    bool operator<(const InTime& other) const;
  };
  struct Busy {
    std::uint16_t process;
    bool computes;  ///< As against moving data.
    Interval time;
    bool operator<(const Busy& other) const {
      return std::pair(process, time) < std::pair(other.process, other.time);
    }
  };

  Id number_of(std::string_view text);
  /// Ranges that differ only in their numbers have one name, where there are many of them.
  Id number_of_range(std::string_view name);
  Id number_of_kernel(std::string_view name);
  /// These give 0 where there are too many.
  Id number_of_shape(std::string_view text);
  Id number_of(const LaunchShape& shape);
  Id number_of(Sighting sighting);

  const std::string& text(Id id) const { return texts_[id]; }
  const std::string& range(Id id) const;
  const std::string& shape(Id id) const { return shapes_[id]; }
  const LaunchShape& launch(Id id) const { return launches_[id]; }
  const Sighting& sighting(Id id) const { return sightings_[id]; }
  const ApiCall& api(Id name);
  CallGroup kernel_group(Id name);

  std::uint16_t process_number(std::int64_t id);
  /// With its process and its thread set.
  Event event_of(std::int64_t process, std::int64_t thread, bool is_main);
  void add(const Event& event);
  /// `event` has the GPU's times.
  void add_work(Event event, std::int64_t gpu);

  /// After the last event. It joins calls with their work, and orders all by process and time.
  void sort();
  ExternalSort<InTime>& events() { return events_; }
  ExternalSort<Busy>& busy() { return busy_; }
  const std::vector<Process>& processes() const { return processes_; }

  /// The profiler's own figure, unless the events show that it is of more than the file holds.
  Interval window(std::optional<Interval> stated) const;

 private:
  struct Correlated {
    Event event;
    bool operator<(const Correlated& other) const;
  };

  void note(const Event& event);
  void note_launch(const Event& event);

  Numbered<std::string> texts_{48U << 20U};
  Numbered<std::string> shapes_{8U << 20U};
  Numbered<LaunchShape> launches_{8U << 20U};
  Numbered<Sighting> sightings_{24U << 20U};
  std::unordered_map<Id, std::set<Id>> ranges_by_kind_;
  std::unordered_map<Id, Id> kinds_of_ranges_;
  std::unordered_map<Id, Id> kernels_;
  std::unordered_map<Id, ApiCall> apis_;
  std::unordered_map<Id, CallGroup> kernel_groups_;
  std::map<std::int64_t, std::uint16_t> process_numbers_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::uint16_t> thread_numbers_;
  std::map<std::tuple<std::uint16_t, Id, Id>, Time> first_launches_;
  std::vector<Process> processes_;
  ExternalSort<Correlated> correlated_;
  ExternalSort<InTime> events_;
  ExternalSort<Busy> busy_{1U << 19U};
};

}  // namespace gpugap::profiles
