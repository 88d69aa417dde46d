#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The tables of `nsys stats` and of nvprof, as text or as CSV. Their titles are often not pasted,
// so they are identified by their columns.
namespace gpugap::summaries {

struct SummaryRow {
  enum class Of : std::uint8_t { call, kernel, memory, sizes, mpi, range, nothing };

  Of of = Of::nothing;
  std::string name;
  double percent = 0;  ///< Of its table.
  double total = 0;    ///< Seconds, or bytes for sizes.
  double count = 0;
  double longest_s = 0;
};

class SummaryTable {
 public:
  /// Absent if the line heads no table that is read.
  static std::optional<SummaryTable> headed_by(std::string_view line);
  /// For nvprof's rows, if they are pasted without their header.
  static bool begins_nvprofs_rows(std::string_view line);
  static SummaryTable of_nvprof();

  /// Absent if the line is no row. Throws FormatError if it is one whose figures do not agree.
  std::optional<SummaryRow> read(std::string_view line);
  /// As a line of dashes or of units does.
  bool goes_on_after(std::string_view line);

  bool is_nvprofs() const { return is_nvprofs_; }
  /// Its percentages are of calls, kernels and copies together.
  bool has_categories() const { return has("Category"); }
  /// Of the numbers and names of a row.
  enum class Column : std::uint8_t {
    type,
    percent,
    total,
    count,
    mean,
    longest,
    other,
    label,
    name
  };

 private:
  struct Heading {
    Column column;
    std::string title;
    double unit = 0;  ///< 0 where each figure has its own.
  };

  std::vector<std::string> cells_of(std::string_view line);
  SummaryRow::Of subject_of(const std::string& name, const std::string& label) const;
  bool has(std::string_view title) const;

  std::vector<Heading> headings_;
  std::optional<char> separator_;  ///< Of CSV.
  bool is_nvprofs_ = false;
  std::string type_;  ///< What nvprof's last labelled row was of.
};

/// Of a word such as "ms" or "MiB", in seconds or bytes.
std::optional<double> unit_named(std::string_view word);
/// "1.5ms" or "4.000MB", as nvprof prints them. Its MB is a MiB.
std::optional<double> figure_with_unit(std::string_view word);

}  // namespace gpugap::summaries
