#pragma once

#include "results/samples.hpp"

namespace gpugap::spool {

std::string encode_samples(const std::vector<RankSamples>& samples);
/// Throws FormatError.
std::vector<RankSamples> decode_samples(const std::string& bytes);

}  // namespace gpugap::spool
