#include "sources/input_stream.hpp"

#include <archive.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

constexpr unsigned piece_bytes = 1U << 18U;

[[noreturn]] void refuse(const std::string& label, std::string_view cause) {
  throw InputError(fmt::format("{}: cannot read it: {}", label, cause));
}

/// A log inside one of these would be read in part, or among other files' lines.
void refuse_containers(const std::string& label, std::string_view start) {
  constexpr std::size_t tar_mark_at = 257;
  using namespace std::string_view_literals;
  const std::string_view mark = start.substr(std::min(tar_mark_at, start.size()));
  if (mark.starts_with("ustar\0"sv) || mark.starts_with("ustar  \0"sv))
    refuse(label, "it is a tar archive; unpack it first");
  if (start.starts_with("7z\xbc\xaf")) refuse(label, "it is a 7z archive; unpack it first");
  if (start.starts_with("\x04\x22\x4d\x18")) refuse(label, "it is in lz4; unpack it first");
}

}  // namespace

/// libarchive detects the compression from the content. Gzip goes through zlib first, since
/// libarchive drops the last block of a file that is cut short, as a killed job's log is.
class InputStream::Unpacker {
 public:
  Unpacker(gzFile file, std::string label) : label_(std::move(label)), file_(file, gzclose) {
    archive* reader = reader_.get();
    for (const auto support :
         {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
          archive_read_support_filter_zstd, archive_read_support_format_empty,
          archive_read_support_format_zip_streamable, archive_read_support_format_raw})
      support(reader);
    check(archive_read_open(reader, this, nullptr, read_gzip, nullptr));
    archive_entry* entry = nullptr;
    is_empty_ = check(archive_read_next_header(reader, &entry)) == ARCHIVE_EOF;
    if (archive_format(reader) == ARCHIVE_FORMAT_ZIP)
      refuse(label_, "it is a zip archive; unpack it first");
  }

  std::string_view next() {
    const std::size_t size =
        is_empty_ ? 0 : check(archive_read_data(reader_.get(), piece_->data(), piece_bytes));
    // Real logs shrink tenfold, and those that repeat a warning a few hundredfold.
    constexpr std::int64_t harmless_bytes = 64 << 20;
    constexpr std::int64_t most_expansion = 500;
    const std::int64_t unpacked = archive_filter_bytes(reader_.get(), 0);
    const std::int64_t packed = gzdirect(file_.get()) != 0 ? archive_filter_bytes(reader_.get(), -1)
                                                           : gzoffset(file_.get());
    if (unpacked > harmless_bytes && packed > 0 && unpacked / packed >= most_expansion)
      refuse(label_,
             fmt::format("it expands past the limit of {} times; if it is a log, unpack it first",
                         most_expansion));
    return {piece_->data(), size};
  }

 private:
  static la_ssize_t read_gzip(archive* /*reader*/, void* data, const void** block) {
    Unpacker& self = *static_cast<Unpacker*>(data);
    *block = self.block_->data();
    const int count = gzread(self.file_.get(), self.block_->data(), piece_bytes);
    if (count >= 0) return count;
    const int cause = errno;
    int code = 0;
    gzerror(self.file_.get(), &code);
    self.fault_ =
        code == Z_ERRNO ? std::generic_category().message(cause) : "its gzip data are damaged";
    return ARCHIVE_FATAL;
  }

  la_ssize_t check(la_ssize_t status) const {
    if (!fault_.empty()) refuse(label_, fault_);
    if (status < 0) refuse(label_, "its compressed data are damaged or cut short");
    return status;
  }

  std::string label_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
  using Buffer = std::array<char, piece_bytes>;
  std::unique_ptr<Buffer> block_ = std::make_unique_for_overwrite<Buffer>();
  std::unique_ptr<Buffer> piece_ = std::make_unique_for_overwrite<Buffer>();
  std::string fault_;
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_{archive_read_new(),
                                                                 archive_read_free};
  bool is_empty_ = false;
};

InputStream::InputStream(const std::string& path) : label_(path == "-" ? "stdin" : path) {
  const std::string found = find_input(path);
  gzFile file = path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(found.c_str(), "rb");
  if (file == nullptr) refuse(label_, std::generic_category().message(errno));
  unpacker_ = std::make_shared<Unpacker>(file, label_);
  if (path != "-") stored_bytes_ = stored_bytes(found);
  refuse_containers(label_, peek());
}

std::string_view InputStream::peek() {
  if (!peeked_) next();
  peeked_ = true;
  return piece_;
}

std::string_view InputStream::next() {
  if (!std::exchange(peeked_, false)) piece_ = unpacker_->next();
  return piece_;
}

std::string InputStream::read_rest(std::size_t limit) {
  std::string all;
  const auto refuse_past_limit = [&](std::size_t bytes) {
    if (bytes > limit)
      refuse(label_, "it is larger than the limit of " + format_bytes(static_cast<double>(limit)));
  };
  refuse_past_limit(stored_bytes_);
  all.reserve(stored_bytes_);
  for (auto piece = next(); !piece.empty(); piece = next()) {
    refuse_past_limit(all.size() + piece.size());
    all += piece;
  }
  return all;
}

}  // namespace gpugap
