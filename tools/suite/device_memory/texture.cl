// From a texel of its own, each work-item follows x -> x_factor x + x_step, and likewise y, around
// an image whose sides are powers of two.
KERNEL(GROUP)
read_texture(IMAGE image, GLOBAL float* sums, int width, int height, int x_factor, int x_step,
             int y_factor, int y_step, int fetches) {
  int x = (int)global_item() % width;
  int y = (int)global_item() / width % height;
  float sum = 0;
#pragma unroll 4
  for (int k = 0; k < fetches; ++k) {
    const float4 parts = texel(image, x, y);
    sum += (parts.x + parts.y) + (parts.z + parts.w);
    x = (x_factor * x + x_step) & (width - 1);
    y = (y_factor * y + y_step) & (height - 1);
  }
  sums[global_item()] = sum;
}
