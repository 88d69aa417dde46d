#include "results/hdf5_group.hpp"

#include <hdf5.h>

#include <algorithm>
#include <array>

#include "results/seal.hpp"
#include "support/error.hpp"

namespace gpugap {
namespace {

template <class Result>
Result checked(Result result, std::string_view what) {
  if (result < 0) throw FormatError("HDF5 cannot " + std::string(what));
  return result;
}

}  // namespace

/// Owns an HDF5 identifier of any sort.
class Hdf5Id {
 public:
  Hdf5Id(hid_t id, std::string_view what) : id_(checked(id, what)) {}
  Hdf5Id(Hdf5Id&& other) noexcept : id_(other.id_) { other.id_ = H5I_INVALID_HID; }
  Hdf5Id& operator=(Hdf5Id&&) = delete;
  ~Hdf5Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  hid_t operator*() const { return id_; }

 private:
  hid_t id_;
};

namespace {

Hdf5Id text_type() {
  Hdf5Id type(H5Tcopy(H5T_C_S1), "make a string type");
  H5Tset_size(*type, H5T_VARIABLE);
  H5Tset_cset(*type, H5T_CSET_UTF8);
  return type;
}

/// The enumeration that h5py reads as a bool.
Hdf5Id flag_type() {
  Hdf5Id type(H5Tenum_create(H5T_NATIVE_INT8), "make a boolean type");
  const std::array<std::int8_t, 2> values{0, 1};
  H5Tenum_insert(*type, "FALSE", values.data());
  H5Tenum_insert(*type, "TRUE", &values[1]);
  return type;
}

Hdf5Id space_of(const std::vector<hsize_t>& shape) {
  return {H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr), "make a space"};
}

Hdf5Id in_memory() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS), "make a property list");
  H5Pset_fapl_core(*access, 1 << 16, false);
  return access;
}

/// Has HDF5 read the image where it lies. It would otherwise hold several copies.
void lend_image(const Hdf5Id& access, std::string_view image) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the file is opened read-only.
  void* const bytes = const_cast<char*>(image.data());
  using Step = H5FD_file_image_op_t;
  H5FD_file_image_callbacks_t callbacks{
      .image_malloc = [](std::size_t, Step, void* lent) { return lent; },
      .image_memcpy = [](void* to, const void*, std::size_t, Step, void*) { return to; },
      .image_realloc = [](void*, std::size_t, Step, void*) -> void* { return nullptr; },
      .image_free = [](void*, Step, void*) { return 0; },
      .udata_copy = [](void* lent) { return lent; },
      .udata_free = [](void*) { return 0; },
      .udata = bytes};
  H5Pset_file_image_callbacks(*access, &callbacks);
  H5Pset_file_image(*access, bytes, image.size());
}

/// HDF5 tells open files apart by name, even in memory, and tries the name on disk first.
std::string image_name() {
  static std::uint64_t opened = 0;
  return "/dev/null/gpugap-" + std::to_string(opened++);
}

std::vector<const char*> pointers_to(const Names& texts) {
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), [](const auto& text) { return text.c_str(); });
  return pointers;
}

template <class T, class Read>
std::vector<T> read_all(hid_t type, std::size_t count, const Read& read) {
  std::vector<T> values(count);
  if (count > 0) checked(read(type, values.data()), "read a value");
  return values;
}

template <class Read>
Names read_all_texts(std::size_t count, const Read& read) {
  Names texts;
  for (char* text : read_all<char*>(*text_type(), count, read)) {
    texts.emplace_back(text == nullptr ? "" : text);
    H5free_memory(text);
  }
  return texts;
}

std::size_t element_count(const Hdf5Id& space) {
  return checked(H5Sget_simple_extent_npoints(*space), "read a size");
}

/// Empty for a type that gpugap never writes, as other programs may add attributes.
std::optional<Value> read_attribute(const Hdf5Id& attribute) {
  const Hdf5Id type(H5Aget_type(*attribute), "read a type");
  const Hdf5Id space(H5Aget_space(*attribute), "read a size");
  const bool single = H5Sget_simple_extent_type(*space) == H5S_SCALAR;
  const std::size_t count = element_count(space);
  const auto read = [&](hid_t as, void* into) { return H5Aread(*attribute, as, into); };
  const H5T_class_t sort = H5Tget_class(*type);
  if (sort == H5T_STRING && H5Tis_variable_str(*type) > 0) {
    const Names texts = read_all_texts(count, read);
    return single ? Value(texts[0]) : Value(texts);
  }
  if (sort == H5T_INTEGER) {
    const auto integers = read_all<std::int64_t>(H5T_NATIVE_INT64, count, read);
    return single ? Value(integers[0]) : Value(integers);
  }
  if (sort == H5T_FLOAT && single) return read_all<double>(H5T_NATIVE_DOUBLE, 1, read)[0];
  if (sort == H5T_ENUM && single) return read_all<std::int8_t>(*flag_type(), 1, read)[0] != 0;
  return std::nullopt;
}

/// By default, HDF5 clears two buffers of 1 MiB for every column of strings, however short.
Hdf5Id transfer_of(hssize_t elements) {
  Hdf5Id transfer(H5Pcreate(H5P_DATASET_XFER), "make a property list");
  H5Pset_buffer(*transfer, 16 * std::clamp<hssize_t>(elements, 64, 1 << 16), nullptr, nullptr);
  return transfer;
}

void write_dataset(hid_t group, const std::string& name, hid_t type,
                   const std::vector<hsize_t>& shape, const void* data) {
  const Hdf5Id dataset(H5Dcreate2(group, name.c_str(), type, *space_of(shape), H5P_DEFAULT,
                                  H5P_DEFAULT, H5P_DEFAULT),
                       "create " + name);
  if (data == nullptr) return;
  checked(H5Dwrite(*dataset, type, H5S_ALL, H5S_ALL, *transfer_of(static_cast<hssize_t>(shape[0])),
                   data),
          "write " + name);
}

class Dataset {
 public:
  Dataset(hid_t group, const std::string& name)
      : id_(H5Dopen2(group, name.c_str(), H5P_DEFAULT), "find the dataset " + name),
        count_(element_count({H5Dget_space(*id_), "read a size"})) {
    // A few bytes can declare any size. A true one is backed by the file, compressed or not.
    constexpr hsize_t best_compression = 1100;
    hsize_t file_size = 0;
    H5Fget_filesize(*Hdf5Id(H5Iget_file_id(group), "find the file"), &file_size);
    if (count_ * 1.0L * sizeof(double) >
        std::min(H5Dget_storage_size(*id_), file_size) * 1.0L * best_compression) {
      throw FormatError(name + " declares more values than the file holds");
    }
  }

  std::size_t count() const { return count_; }
  herr_t operator()(hid_t as, void* into) const {
    return H5Dread(*id_, as, H5S_ALL, H5S_ALL, *transfer_of(static_cast<hssize_t>(count_)), into);
  }

 private:
  Hdf5Id id_;
  std::size_t count_;
};

template <class Info>
herr_t collect_name(hid_t /*group*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<Names*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

class Hdf5Group::Handle : public Hdf5Id {
 public:
  using Hdf5Id::Hdf5Id;
};

Hdf5Group Hdf5Group::create_root() {
  const Hdf5Id access = in_memory();
  // HDF5 1.10 gives the image of any later superblock a wrong checksum.
  H5Pset_libver_bounds(*access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V18);
  return Hdf5Group(std::make_shared<Handle>(
      H5Fcreate(image_name().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, *access), "create a file"));
}

Hdf5Group Hdf5Group::open_root(std::string_view image) {
  if (has_broken_seal(image))
    throw FormatError("is truncated or damaged: its checksum does not match");
  const Hdf5Id access = in_memory();
  lend_image(access, image);
  return Hdf5Group(std::make_shared<Handle>(H5Fopen(image_name().c_str(), H5F_ACC_RDONLY, *access),
                                            "open it: it is truncated or damaged"));
}

std::string Hdf5Group::image() const {
  checked(H5Fflush(**handle_, H5F_SCOPE_GLOBAL), "flush the file");
  const std::size_t size = checked(H5Fget_file_image(**handle_, nullptr, 0), "size the file");
  std::string bytes(size + seal_bytes, '\0');
  checked(H5Fget_file_image(**handle_, bytes.data(), size), "copy the file");
  bytes.replace(size, seal_bytes, seal_of({bytes.data(), size}));
  return bytes;
}

Hdf5Group Hdf5Group::create(const std::string& name) const {
  // Tracking the order selects the compact kind of group, which has no limit on an attribute's
  // size.
  const Hdf5Id creation(H5Pcreate(H5P_GROUP_CREATE), "make a property list");
  H5Pset_link_creation_order(*creation, H5P_CRT_ORDER_TRACKED);
  H5Pset_attr_creation_order(*creation, H5P_CRT_ORDER_TRACKED);
  H5Pset_attr_phase_change(*creation, 64, 64);
  return Hdf5Group(std::make_shared<Handle>(
      H5Gcreate2(**handle_, name.c_str(), H5P_DEFAULT, *creation, H5P_DEFAULT), "create " + name));
}

Hdf5Group Hdf5Group::open(const std::string& name) const {
  return Hdf5Group(std::make_shared<Handle>(H5Gopen2(**handle_, name.c_str(), H5P_DEFAULT),
                                            "find the group " + name));
}

Names Hdf5Group::children() const {
  Names names;
  checked(
      H5Literate(**handle_, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_name<H5L_info_t>, &names),
      "list a group");
  return names;
}

void Hdf5Group::set_attribute(const std::string& name, const Value& value) const {
  const auto put = [&](hid_t type, const std::vector<hsize_t>& shape, const void* data) {
    const Hdf5Id attribute(
        H5Acreate2(**handle_, name.c_str(), type, *space_of(shape), H5P_DEFAULT, H5P_DEFAULT),
        "create " + name);
    if (data != nullptr) checked(H5Awrite(*attribute, type, data), "write " + name);
  };
  if (const auto* flag = std::get_if<bool>(&value)) {
    const std::int8_t stored = *flag ? 1 : 0;
    put(*flag_type(), {}, &stored);
  } else if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    put(H5T_NATIVE_INT64, {}, integer);
  } else if (const auto* number = std::get_if<double>(&value)) {
    put(H5T_NATIVE_DOUBLE, {}, number);
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    put(*text_type(), {}, std::array{text->c_str()}.data());
  } else if (const auto* integers = std::get_if<Integers>(&value)) {
    put(H5T_NATIVE_INT64, {integers->size()}, integers->data());
  } else {
    const auto& names = std::get<Names>(value);
    put(*text_type(), {names.size()}, pointers_to(names).data());
  }
}

void Hdf5Group::update_attribute(const std::string& name, double value) const {
  const Hdf5Id attribute(H5Aopen(**handle_, name.c_str(), H5P_DEFAULT), "open " + name);
  checked(H5Awrite(*attribute, H5T_NATIVE_DOUBLE, &value), "write " + name);
}

Parameters Hdf5Group::attributes() const {
  Names names;
  checked(H5Aiterate2(**handle_, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_name<H5A_info_t>,
                      &names),
          "list attributes");
  Parameters values;
  for (const auto& name : names) {
    auto value = read_attribute({H5Aopen(**handle_, name.c_str(), H5P_DEFAULT), "open " + name});
    if (value) values[name] = std::move(*value);
  }
  return values;
}

void Hdf5Group::write(const std::string& name, const std::vector<double>& values,
                      std::optional<std::size_t> rows) const {
  std::vector<hsize_t> shape{values.size()};
  if (rows) shape = {*rows, *rows == 0 ? 0 : values.size() / *rows};
  write_dataset(**handle_, name, H5T_NATIVE_DOUBLE, shape, values.data());
}

void Hdf5Group::write(const std::string& name, const Names& values) const {
  write_dataset(**handle_, name, *text_type(), {values.size()}, pointers_to(values).data());
}

std::vector<double> Hdf5Group::read_numbers(const std::string& name) const {
  const Dataset dataset(**handle_, name);
  return read_all<double>(H5T_NATIVE_DOUBLE, dataset.count(), dataset);
}

Names Hdf5Group::read_texts(const std::string& name) const {
  const Dataset dataset(**handle_, name);
  return read_all_texts(dataset.count(), dataset);
}

}  // namespace gpugap
