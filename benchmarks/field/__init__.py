"""Scripted agent turns over real checkouts: is the gate right, and how long does it take?"""
