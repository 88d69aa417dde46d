#pragma once

#include "kernels/numbers.hpp"

// Moving values between a sphere of G-vectors, its sticks [x][transform][stick], and the planes of
// the grid [x][transform][y][z]. A stick is a line of the grid along x that meets the sphere.
namespace gpugap::kernels {

struct Slot {
  std::int32_t x = 0;
  std::int32_t stick = 0;
};

/// A stick's place in a plane, and the run of sticks that its rank owns.
struct StickHome {
  std::int32_t column = 0;
  std::int32_t first = 0;
  std::int32_t count = 0;

  /// In the exchange buffer, which is [rank][row][that rank's stick].
  GPUGAP_ANYWHERE Index at(Index rows, Index row, Index stick) const {
    return rows * first + row * count + (stick - first);
  }
};

/// At gamma, wave functions are real. Half of the sphere is stored, scaled so that plain real dot
/// products are right, and two functions share a transform.
inline constexpr double half_sphere_scale = 1.41421356237309504880;

/// Over (x, stick).
struct FillSticks {
  Complex* sticks;
  const Complex* sphere;
  const std::int32_t* source;  ///< 0 for none, g + 1 for G, -(g + 1) for -G.
  Index stick_count, sphere_size, transforms, functions;
  Index origin;  ///< The index of G = 0, or -1.
  bool paired;

  GPUGAP_ANYWHERE void operator()(Index x, Index stick) const {
    const Index code = source[x * stick_count + stick];
    const Index g = (code < 0 ? -code : code) - 1;
    for (Index t = 0; t < transforms; ++t) {
      Complex value;
      if (code != 0) value = paired ? pair(t, g, code < 0) : sphere[t * sphere_size + g];
      sticks[(x * transforms + t) * stick_count + stick] = value;
    }
  }

  GPUGAP_ANYWHERE Complex pair(Index t, Index g, bool mirrored) const {
    const Complex a = sphere[2 * t * sphere_size + g];
    const Complex b = 2 * t + 1 < functions ? sphere[(2 * t + 1) * sphere_size + g] : Complex{};
    const Complex both = mirrored ? a.conj() + b.conj().times_i() : a + b.times_i();
    return both * (g == origin ? 1 : 1 / half_sphere_scale);
  }
};

/// Over (transform, g).
struct ReadSticks {
  Complex* sphere;
  const Complex* sticks;
  const Slot* slots;
  const Slot* mirrors;  ///< Of -G, where functions are paired; else null.
  Index stick_count, sphere_size, transforms, functions, origin;
  double scale;
  bool add;

  GPUGAP_ANYWHERE void operator()(Index t, Index g) const {
    const Complex here = at(t, slots[g]) * scale;
    if (mirrors == nullptr) return put(t, g, here);
    const Complex there = at(t, mirrors[g]).conj() * scale;
    // G = 0 must stay exactly real: the solver would grow any rounding there into a false state.
    const double weight = half_sphere_scale / 2;
    put(2 * t, g, g == origin ? Complex{here.re, 0} : (here + there) * weight);
    if (2 * t + 1 == functions) return;
    put(2 * t + 1, g, g == origin ? Complex{here.im, 0} : (there - here).times_i() * weight);
  }

  GPUGAP_ANYWHERE Complex at(Index t, Slot slot) const {
    return sticks[(slot.x * transforms + t) * stick_count + slot.stick];
  }
  GPUGAP_ANYWHERE void put(Index function, Index g, Complex value) const {
    Complex& stored = sphere[function * sphere_size + g];
    stored = add ? stored + value : value;
  }
};

/// Over (row, column), where a row is one plane of one transform.
struct FillPlanes {
  Complex* planes;
  const Complex* exchanged;
  const std::int32_t* stick_of_column;  ///< -1 for none.
  const StickHome* homes;
  Index rows, columns;

  GPUGAP_ANYWHERE void operator()(Index row, Index column) const {
    const Index stick = stick_of_column[column];
    planes[row * columns + column] =
        stick < 0 ? Complex{} : exchanged[homes[stick].at(rows, row, stick)];
  }
};

/// Over (row, stick).
struct ReadPlanes {
  Complex* exchanged;
  const Complex* planes;
  const StickHome* homes;
  Index rows, columns;

  GPUGAP_ANYWHERE void operator()(Index row, Index stick) const {
    exchanged[homes[stick].at(rows, row, stick)] = planes[row * columns + homes[stick].column];
  }
};

}  // namespace gpugap::kernels
