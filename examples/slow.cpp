// Prints the running totals of N numbers, adding each up from the start.
#include <iostream>
#include <numeric>
#include <vector>

int main() {
    int n;
    std::cin >> n;
    std::vector<long long> numbers(n);
    for (auto &number : numbers) std::cin >> number;
    for (int i = 1; i <= n; i++) std::cout << std::accumulate(&numbers[0], &numbers[0] + i, 0LL) << '\n';
}
