#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "workloads/common/transfers.hpp"

namespace gpugap {

/// An array that routines may use on the host or on the device. It is allocated on a side when it
/// is first used there, and copied only when that side is out of date. So a routine that is left on
/// the host pays for just the copies that it causes.
template <class T>
class Field {
 public:
  Field(const Transfers& transfers, Index size) : transfers_(&transfers), size_(size) {}
  Field(const Transfers& transfers, const std::vector<T>& values)
      : Field(transfers, std::ssize(values)) {
    std::ranges::copy(values, write(transfers.host()));
  }

  Index size() const { return size_; }

  const T* read(Backend& where) {
    Side& own = side(where);
    if (const Side& other = other_side(where); !own.current && other.current) {
      where.is_gpu() ? transfers_->upload(own.memory.get(), other.memory.get(), bytes())
                     : transfers_->download(own.memory.get(), other.memory.get(), bytes());
    }
    own.current = true;
    return reinterpret_cast<const T*>(own.memory.get());
  }

  /// For a routine that sets every element that will be read.
  T* write(Backend& where) {
    other_side(where).current = false;
    Side& own = side(where);
    own.current = true;
    return reinterpret_cast<T*>(own.memory.get());
  }

  T* modify(Backend& where) {
    read(where);
    return write(where);
  }

  T* zeroed(Backend& where) {
    where.fill(write(where), 0, bytes());
    return write(where);
  }

  /// For MPI.
  std::span<double> doubles_on_host() {
    return {reinterpret_cast<double*>(modify(transfers_->host())), bytes() / sizeof(double)};
  }

 private:
  struct Side {
    Buffer memory = no_buffer();
    bool current = false;
  };

  std::size_t bytes() const { return size_ * sizeof(T); }
  Side& other_side(Backend& where) { return where.is_gpu() ? host_ : device_; }
  Side& side(Backend& where) {
    Side& own = where.is_gpu() ? device_ : host_;
    if (!own.memory) own.memory = where.allocate(bytes());
    return own;
  }

  const Transfers* transfers_;
  Index size_;
  Side host_;
  Side device_;
};

}  // namespace gpugap
