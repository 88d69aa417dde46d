#pragma once

#include <memory>
#include <optional>

#include "sources/source.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace gpugap::nsight {

inline constexpr std::string_view sqlite_signature{"SQLite format 3\0", 16};

/// The rows of a table, with the columns that were asked for. What is absent is 0 or empty.
class Rows {
 public:
  Rows() = default;
  explicit Rows(sqlite3_stmt* statement);

  bool next();
  bool has(int column) const;
  std::int64_t operator[](int column) const;
  /// Valid until next().
  std::string_view text(int column) const;
  /// Starts again, with that value for the "?" in its clause.
  void restart(std::int64_t value);

 private:
  std::shared_ptr<sqlite3_stmt> statement_;
};

/// A SQLite file that is not trusted: it is only read, nothing in its schema is run, and the work
/// that it can cause is bounded by its size. All calls throw FormatError.
class Database {
 public:
  explicit Database(Input& input);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  bool has(const std::string& table) const;
  /// None if there is no such table. `columns` has blanks between its names, and a "?" after those
  /// that some releases lack.
  Rows rows(const std::string& table, std::string_view columns, std::string_view clause = "") const;
  /// From StringIds.
  std::string string(std::int64_t id);

 private:
  void harden();
  Rows query(const std::string& sql) const;

  std::string unpacked_;
  std::int64_t steps_left_ = 0;
  std::shared_ptr<sqlite3> handle_;
  std::optional<Rows> strings_;
};

}  // namespace gpugap::nsight
