#include "sources/nsight/database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <fstream>
#include <set>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugap::nsight {
namespace {

constexpr int steps_between_checks = 10'000;

[[noreturn]] void fail_with(sqlite3* handle) {
  if (sqlite3_errcode(handle) == SQLITE_INTERRUPT)
    throw FormatError("reading it takes far more work than an export of its size should");
  throw FormatError(fmt::format("it is damaged: SQLite says \"{}\"", sqlite3_errmsg(handle)));
}

/// Neither compressed nor a pipe.
bool is_plain_file(const std::string& path) {
  if (stored_bytes(path) == 0) return false;
  std::string start(sqlite_signature.size(), 0);
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start == sqlite_signature;
}

/// SQLite would call it malformed, and only on reaching a page that is missing.
void refuse_if_cut_short(std::string_view header, std::size_t bytes) {
  constexpr std::size_t header_bytes = 100;
  if (header.size() < header_bytes) throw FormatError("it is cut short, within its header");
  const auto number = [&](std::size_t at, std::size_t length) {
    std::size_t value = 0;
    for (const unsigned char byte : header.substr(at, length)) value = value << 8U | byte;
    return value;
  };
  const std::size_t whole = (number(16, 2) == 1 ? 65536 : number(16, 2)) * number(28, 4);
  if (bytes < whole)
    throw FormatError(fmt::format("it is cut short: it has {} of its {} bytes", bytes, whole));
}

/// With "immutable", SQLite takes no locks, and neither reads nor makes files beside it.
std::string uri_of(const std::string& path) {
  std::string uri = "file:";
  for (const unsigned char letter : std::filesystem::canonical(path).string())
    uri += fmt::format("%{:02x}", letter);
  return uri + "?immutable=1";
}

}  // namespace

Rows::Rows(sqlite3_stmt* statement) : statement_(statement, sqlite3_finalize) {}

bool Rows::next() {
  if (!statement_) return false;
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) fail_with(sqlite3_db_handle(statement_.get()));
  return status == SQLITE_ROW;
}

bool Rows::has(int column) const {
  return sqlite3_column_type(statement_.get(), column) != SQLITE_NULL;
}

std::int64_t Rows::operator[](int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string_view Rows::text(int column) const {
  const auto* letters =
      reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
  return letters == nullptr ? "" : letters;
}

void Rows::restart(std::int64_t value) {
  sqlite3_reset(statement_.get());
  sqlite3_bind_int64(statement_.get(), 1, value);
}

Database::Database(Input& input) {
  constexpr std::size_t most_unpacked = 96U << 20U;
  const std::string header(input.stream->peek().substr(0, 100));
  const bool is_plain = input.path != "-" && is_plain_file(input.path);
  for (std::string_view piece; !is_plain && !(piece = input.stream->next()).empty();) {
    if (unpacked_.size() + piece.size() > most_unpacked)
      throw FormatError("an export of over 96 MiB must be a plain file; unpack or save it first");
    unpacked_ += piece;
  }
  const std::size_t bytes = is_plain ? stored_bytes(input.path) : unpacked_.size();
  refuse_if_cut_short(header, bytes);
  constexpr std::int64_t steps_per_byte = 10;
  steps_left_ = steps_per_byte * static_cast<std::int64_t>(bytes) + 100 * steps_between_checks;

  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(is_plain ? uri_of(input.path).c_str() : ":memory:", &opened,
                      SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened, sqlite3_close);
  if (status != SQLITE_OK) fail_with(opened);
  const auto size = static_cast<sqlite3_int64>(bytes);
  if (!is_plain &&
      sqlite3_deserialize(opened, "main", reinterpret_cast<unsigned char*>(unpacked_.data()), size,
                          size, SQLITE_DESERIALIZE_READONLY) != SQLITE_OK)
    fail_with(opened);
  harden();
}

void Database::harden() {
  constexpr int longest_value = 4 << 20;
  sqlite3* handle = handle_.get();
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  for (const int feature : {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_VIEW,
                            SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_DQS_DML})
    sqlite3_db_config(handle, feature, 0, nullptr);
  sqlite3_drop_modules(handle, nullptr);
  sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, longest_value);
  sqlite3_progress_handler(
      handle, steps_between_checks,
      [](void* left) {
        return static_cast<int>((*static_cast<std::int64_t*>(left) -= steps_between_checks) < 0);
      },
      &steps_left_);
  query("PRAGMA cell_size_check = ON").next();
}

Rows Database::query(const std::string& sql) const {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK)
    fail_with(handle_.get());
  return Rows(statement);
}

bool Database::has(const std::string& table) const {
  return query("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = '" + table + "'")
      .next();
}

Rows Database::rows(const std::string& table, std::string_view columns,
                    std::string_view clause) const {
  if (!has(table)) return {};
  std::set<std::string, std::less<>> stored;  // That list leaves out the generated ones.
  for (Rows each = query("PRAGMA table_info(" + table + ")"); each.next();)
    stored.emplace(each.text(1));
  Names selected;
  for (std::string_view column : split(columns, ' ')) {
    const bool may_lack = column.ends_with('?');
    column.remove_suffix(may_lack ? 1 : 0);
    if (!may_lack && !stored.contains(column)) {
      throw FormatError(fmt::format(
          "its schema is not one that gpugap knows: the table {} has no column {}", table, column));
    }
    selected.push_back(stored.contains(column) ? fmt::format("\"{}\"", column) : "NULL");
  }
  return query(fmt::format("SELECT {} FROM {} {}", join(selected, ", "), table, clause));
}

std::string Database::string(std::int64_t id) {
  constexpr std::size_t longest = 8192;
  if (!strings_) strings_ = rows("StringIds", "value id", "WHERE id = ?");
  strings_->restart(id);
  return std::string(strings_->next() ? strings_->text(0).substr(0, longest) : "");
}

}  // namespace gpugap::nsight
