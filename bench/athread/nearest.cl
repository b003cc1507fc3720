/* The loop of nearest.c in OpenCL, for Oclgrind. */
#define K 64
#define D 64

kernel void nearest(global const float *samples, global const float *centroids, global int *labels)
{
    int i = get_global_id(0);
    float least = INFINITY;
    for (int j = 0; j < K; j++) {
        float sum = 0;
        for (int u = 0; u < D; u++)
            sum += (samples[i * D + u] - centroids[j * D + u]) * (samples[i * D + u] - centroids[j * D + u]);
        if (sum < least) {
            least = sum;
            labels[i] = j;
        }
    }
}
