#pragma once

#include "report/html/markup.hpp"
#include "verdict/analysis.hpp"

// Trees of routines, which page.js sorts and folds. Without it they stand open.
namespace gpugap::html {

Html routine_tables(const Verdict& verdict);
Html routine_tables(const Run& run);

}  // namespace gpugap::html
