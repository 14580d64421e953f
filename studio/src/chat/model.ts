import { useQuery } from "@tanstack/react-query";
import { api, data } from "../api/client.ts";

export const useModel = () =>
  useQuery({ queryKey: ["model"], queryFn: () => data(api.GET("/api/v1/model")) }).data;
