#include "support/encoding.hpp"

#include <unicode/ucnv.h>

#include <array>
#include <utility>

#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

using OwnedConverter = std::unique_ptr<UConverter, decltype(&ucnv_close)>;

void check(UErrorCode status, const char* call, CallSite site = CallSite()) {
  if (status > U_ZERO_ERROR) throw VendorError(call, u_errorName(status), site);
}

OwnedConverter open_converter(const char* encoding) {
  UErrorCode status = U_ZERO_ERROR;
  OwnedConverter converter(ucnv_open(encoding, &status), ucnv_close);
  check(status, "ucnv_open");
  return converter;
}

const char* encoding_of(std::string_view start) {
  UErrorCode status = U_ZERO_ERROR;
  const std::string mark(start.substr(0, 8));
  const char* marked = ucnv_detectUnicodeSignature(
      mark.data(), static_cast<std::int32_t>(mark.size()), nullptr, &status);
  return marked != nullptr ? marked : "UTF-8";
}

void undo_editors(std::string& text) {
  using Swap = std::pair<std::string_view, std::string_view>;
  // Those with one first byte stand together, so that one search rules them all out.
  constexpr std::array<Swap, 9> swaps{{{"\r\r\n", "\n"},
                                       {"\r\n", "\n"},
                                       {"\r", "\n"},
                                       {"\ufeff", ""},
                                       {"\u00a0", " "},
                                       {"\u200b", ""},
                                       {"\u2002", " "},
                                       {"\u2007", " "},
                                       {"\u202f", " "}}};
  char absent = 0;
  for (const auto& [from, to] : swaps) {
    if (from[0] != absent && text.find(from[0]) == std::string::npos) absent = from[0];
    if (from[0] != absent) replace_all(text, from, to);
  }
}

}  // namespace

struct TextDecoder::Converter {
  OwnedConverter from;
  OwnedConverter to = open_converter("UTF-8");
  std::array<UChar, 1024> pivot{};
  UChar* pivot_read = pivot.data();
  UChar* pivot_written = pivot.data();
  std::string text;  ///< Kept, since a new one for each piece would cause page faults.
};

TextDecoder::TextDecoder(std::string_view start)
    : converter_(new Converter{open_converter(encoding_of(start))}) {}

TextDecoder::~TextDecoder() = default;

void TextDecoder::decode(std::string_view piece, bool is_last, std::string& plain) {
  Converter& icu = *converter_;
  std::string& text = icu.text;
  text.assign(line_end_);
  line_end_.clear();
  text.reserve(text.size() + piece.size());
  const char* read = piece.empty() ? "" : piece.data();
  const char* const end = read + piece.size();
  UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
  for (std::array<char, 1 << 14> buffer{}; status == U_BUFFER_OVERFLOW_ERROR;) {
    char* written = buffer.data();
    status = U_ZERO_ERROR;
    ucnv_convertEx(icu.to.get(), icu.from.get(), &written, buffer.end(), &read, end,
                   icu.pivot.data(), &icu.pivot_read, &icu.pivot_written, icu.pivot.end(), 0,
                   static_cast<UBool>(is_last), &status);
    text.append(buffer.data(), written);
  }
  check(status, "ucnv_convertEx");
  while (!is_last && text.ends_with('\r') && line_end_.size() < 2) {
    line_end_ += '\r';
    text.pop_back();
  }
  undo_editors(text);
  plain.reserve(plain.size() + text.size() + 1);  // A reader of lines ends the last one.
  plain += text;
}

std::string to_utf8(std::string_view bytes, const char* encoding) {
  std::string text(3 * bytes.size() + 1, '\0');
  UErrorCode status = U_ZERO_ERROR;
  const std::int32_t size =
      ucnv_convert("UTF-8", encoding, text.data(), static_cast<std::int32_t>(text.size()),
                   bytes.data(), static_cast<std::int32_t>(bytes.size()), &status);
  check(status, "ucnv_convert");
  text.resize(size);
  return text;
}

std::string to_plain_text(std::string_view content) {
  std::string plain;
  TextDecoder(content).decode(content, true, plain);
  return plain;
}

}  // namespace gpugap
