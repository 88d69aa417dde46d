#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

struct XML_ParserStruct;  // NOLINT(readability-identifier-naming): Expat's name.

namespace gpugap {

/// An opening tag and the text up to the next tag. A closing one's name begins with "/".
struct XmlTag {
  std::string name;

  std::map<std::string, std::string> attributes;
  std::string text;
};

/// People paste parts of a document, and jobs are killed while they write one. So the parser starts
/// afresh wherever a tag does not fit, and one that is damaged is skipped.
class XmlTags {
 public:
  /// The end of `block` is reported even if its start was not seen.
  explicit XmlTags(const std::string& block);

  /// A tag that ends its line is visited with the next line, on which its text may stand.
  void read(std::string_view line, const std::function<void(const XmlTag&)>& visit);
  void finish(const std::function<void(const XmlTag&)>& visit);
  /// Whether the next line matters even if it does not begin with a tag.
  bool awaits_text() const { return !unfinished_.empty(); }

 private:
  void restart();
  XmlTag parse(std::string_view piece);

  std::string opening_;
  std::string unfinished_;  ///< A tag that lacks its end or its text.
  std::shared_ptr<XML_ParserStruct> parser_;
  int tags_left_ = 0;  ///< Until a restart.
};

}  // namespace gpugap
