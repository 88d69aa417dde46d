#include "driver/run_meter.hpp"

#include "support/text.hpp"
#include "timing/clock.hpp"

namespace gpugap {

RunMeter::RunMeter(Communicator ranks, const Placement& placement, const std::string& gpu,
                   int own_processes)
    : ranks_(ranks),
      meter_(gpu.empty() ? Names() : Names{gpu}),
      window_{.nodes = placement.nodes},
      own_processes_(own_processes),
      has_counters_(ranks.max(meter_.has_counters() ? 1 : 0) > 0) {
  for (const Assignment& worker : placement.workers) {
    if (!worker.gpu.empty()) window_.gpus.insert(worker.gpu);
  }
}

RunDetails RunMeter::energy_in(const std::function<double()>& work) {
  ranks_.wait();
  meter_.start(own_processes_);
  const double start = steady_seconds();
  window_.passes = work();
  window_.seconds = steady_seconds() - start;
  return energy_of(energy_readings_in(join(ranks_.gather(to_lines(meter_.stop())), "")), window_);
}

}  // namespace gpugap
