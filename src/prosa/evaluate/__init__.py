"""Measuring Prosa on a pack of questions with known answers."""
