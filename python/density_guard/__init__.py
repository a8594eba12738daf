"""Density Guard for gptme. This half only translates: every decision is made by the bridge, a Node process."""
