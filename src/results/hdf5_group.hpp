#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/parameters.hpp"

namespace gpugap {

/// A group of an HDF5 file that lives in memory. Working on images of files needs no file locks,
/// and leaves the disk to code that can report a full one. Failures throw FormatError.
class Hdf5Group {
 public:
  static Hdf5Group create_root();
  /// The image must outlive all of its groups.
  static Hdf5Group open_root(std::string_view image);
  /// The bytes of the whole file, with its seal. Call it on the root.
  std::string image() const;

  Hdf5Group create(const std::string& name) const;
  Hdf5Group open(const std::string& name) const;
  Names children() const;

  void set_attribute(const std::string& name, const Value& value) const;
  void update_attribute(const std::string& name, double value) const;
  Parameters attributes() const;

  /// With `rows`, the dataset has two dimensions.
  void write(const std::string& name, const std::vector<double>& values,
             std::optional<std::size_t> rows = std::nullopt) const;
  void write(const std::string& name, const Names& values) const;
  std::vector<double> read_numbers(const std::string& name) const;
  Names read_texts(const std::string& name) const;

 private:
  class Handle;
  explicit Hdf5Group(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {}

  std::shared_ptr<Handle> handle_;
};

}  // namespace gpugap
