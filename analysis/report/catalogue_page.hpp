#pragma once

#include "report/document.hpp"

namespace gpugap {

/// Each finding's id and title.
Document list_findings();

/// What a finding means, its remedy, and how it is detected. Throws InputError.
Document explain_finding(const std::string& id);

}  // namespace gpugap
