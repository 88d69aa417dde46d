// Without elfutils no stack can be unwound, so a trace has only the calls that it counts.
#include <cmath>

#include "sampler/sampler.hpp"

namespace gpugap::sampler {

bool can_unwind() { return false; }

class Sampler::State {};

Sampler::Sampler(spool::Region& /*region*/, int /*program*/, int /*rank*/, int /*ranks*/,
                 std::uint64_t /*start_ns*/) {}
Sampler::~Sampler() = default;

double Sampler::look() { return HUGE_VAL; }
void Sampler::finish() {}
std::vector<RankSamples> Sampler::samples() const { return {}; }
double Sampler::cost_s() const { return 0; }
std::string Sampler::unseen() const {
  return "The program's own functions: this gpugap was built without elfutils.\n";
}

}  // namespace gpugap::sampler
