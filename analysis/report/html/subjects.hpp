#pragma once

#include "report/html/markup.hpp"
#include "verdict/analysis.hpp"

// All that the page says of one comparison, or of one run that has none, below its headline.
namespace gpugap::html {

Html tell(const Verdict& verdict, const Analysis& analysis);
Html tell(const Run& run, const Analysis& analysis);

}  // namespace gpugap::html
