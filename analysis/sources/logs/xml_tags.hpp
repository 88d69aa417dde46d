#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

struct XML_ParserStruct;  // NOLINT(readability-identifier-naming): Expat's name.

namespace gpugap {

/// An opening tag and the text up to the next tag, or a closing one.
struct XmlTag {
  std::string name;
  bool closes = false;
  std::map<std::string, std::string> attributes;
  std::string text;
};

/// People paste parts of a document, and jobs are killed while they write one. So each tag is
/// parsed alone, and one that is damaged is passed over.
class XmlTags {
 public:
  /// Of the closing tags, only that of `block` is reported.
  explicit XmlTags(const std::string& block);

  void read(std::string_view line, const std::function<void(const XmlTag&)>& visit);

 private:
  XmlTag parse(std::string_view piece);

  std::string opening_;
  std::shared_ptr<XML_ParserStruct> parser_;
};

}  // namespace gpugap
