typedef struct {
  real x, y, z;
} Vector;

// An atom takes four reals, so that it comes in one access, or two if they are doubles.
FUNCTION Vector position_of(GLOBAL const real* positions, int atom) {
  const Pack first = load_pack(positions, atom * (4 / PACK));
#ifdef DOUBLE
  const Vector position = {first.at[0], first.at[1], positions[4 * atom + 2]};
#else
  const Vector position = {first.at[0], first.at[1], first.at[2]};
#endif
  return position;
}

// A work-item for each atom. It fetches several neighbours before it uses any, since a division has
// a branch across which the compiler will not move loads.
#define AT_ONCE 8
KERNEL(TEAM)
lennard_jones(GLOBAL const real* restrict positions, GLOBAL const int* restrict lists,
              GLOBAL real* restrict forces, int count) {
  const int atom = (int)global_item();
  if (atom >= count) return;
  const Vector own = position_of(positions, atom);
  Vector force = {0, 0, 0};
  for (int first = 0; first < LISTED; first += AT_ONCE) {
    Vector others[AT_ONCE];
#pragma unroll
    for (int k = 0; k < AT_ONCE; ++k) {
      others[k] = position_of(positions, lists[(first + k) * count + atom]);
    }
#pragma unroll
    for (int k = 0; k < AT_ONCE; ++k) {
      const Vector d = {own.x - others[k].x, own.y - others[k].y, own.z - others[k].z};
      const real squared = d.x * d.x + d.y * d.y + d.z * d.z;
      const real inverse2 = 1 / squared;
      const real inverse6 = inverse2 * inverse2 * inverse2;
      const real scale = squared < CUTOFF_SQUARED ? inverse2 * inverse6 * (1.5f * inverse6 - 2) : 0;
      force.x += scale * d.x;
      force.y += scale * d.y;
      force.z += scale * d.z;
    }
  }
  forces[atom] = force.x;
  forces[count + atom] = force.y;
  forces[2 * count + atom] = force.z;
}
